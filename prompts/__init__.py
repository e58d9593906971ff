"""The texts sent to models."""
