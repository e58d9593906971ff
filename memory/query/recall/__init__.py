"""The evidence for a question, within a budget of tokens."""
