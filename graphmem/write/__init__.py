"""Deciding what to write, and what to erase."""
