"""How a space is doing."""
