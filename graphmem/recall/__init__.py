"""Finding what bears on a query: its names, the memories that match it, and a walk from both."""
