"""Words, tables and records."""
