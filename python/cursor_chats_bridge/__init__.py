"""The workers behind the CursorChatsBridge PowerShell module."""

VERSION = "2.0.0"
