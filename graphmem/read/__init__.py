"""Turning statements into the results of reads."""
