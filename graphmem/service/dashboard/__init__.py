"""The dashboard's web server and page. `graphmem.dashboard` starts it."""
