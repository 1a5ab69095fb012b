"""One command for each shipped file."""
