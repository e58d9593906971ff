"""A module for each agent library. Each needs the extra of its name, so none is imported here."""
