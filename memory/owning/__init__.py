"""The user's say over a space: forgetting, correcting, exporting and SQL."""
