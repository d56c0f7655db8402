"""What the installer has Python do: editing Claude's JSON files."""
