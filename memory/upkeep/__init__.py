"""Keeping a space: forget, correct, export, SQL and health."""
