"""Reading the commands that an agent ran, in POSIX shells, cmd and PowerShell. Nothing here runs one."""
