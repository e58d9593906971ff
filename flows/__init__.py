"""Prefect flows over the library's stages."""
