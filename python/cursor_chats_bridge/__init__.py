"""The workers behind the CursorChatsBridge PowerShell module."""

VERSION = "1.1.0"
