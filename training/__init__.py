"""Training the reader that ships in graphmem/extraction/weights. See README.md in this folder."""
