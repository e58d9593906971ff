"""Makes the models that yester ships."""
