"""`python -m graphmem`."""

from graphmem.cli import main

main()
