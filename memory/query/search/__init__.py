"""Search over what a long-lived reader keeps in memory."""
