"""Each rule about chats, once, for cmdlets and MCP tools alike.

A query takes a QueryContext and flat keyword arguments, syncs, and returns frozen dataclasses.
"""
