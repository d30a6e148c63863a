"""Finding names, relations and attributes in text."""
