"""The memory by topic, and the brief that an agent always loads."""
