"""JSON Schemas generated from the pydantic models."""
