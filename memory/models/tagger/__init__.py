"""The trained token classifiers: one reads turns, and one reads questions."""
