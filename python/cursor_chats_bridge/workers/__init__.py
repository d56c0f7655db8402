"""The processes: a command line, the pipe to PowerShell and the MCP server. They carry requests to queries."""
