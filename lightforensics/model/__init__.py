"""A lighting model, and the file that holds it."""
