"""What a command line runs and touches, in POSIX shells, cmd and PowerShell. Nothing here runs one."""
