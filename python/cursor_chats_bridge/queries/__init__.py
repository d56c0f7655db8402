"""Each rule about chats, once, for cmdlets and MCP tools alike.

A query takes an QueryContext and flat keyword arguments, syncs, and returns frozen dataclasses.
"""
