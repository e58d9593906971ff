"""HTTP, MCP and the page: thin layers over `Memory`."""
