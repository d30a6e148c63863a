"""The dashboard's page, and the routes that it calls."""
