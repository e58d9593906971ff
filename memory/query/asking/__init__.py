"""Questions about time, answered by SQL over matched events."""
