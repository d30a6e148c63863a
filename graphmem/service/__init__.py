"""Serving a memory to other programs and to a browser."""
