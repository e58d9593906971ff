"""A memory for AI agents that knows when things happened."""
