"""Questions, recall and notes."""
