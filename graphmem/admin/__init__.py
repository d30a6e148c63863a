"""What an operator does to whole spaces: exporting, restoring, erasing, checking and embedding again."""
