"""`Memory`, composed of one mixin a file."""
