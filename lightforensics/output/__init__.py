"""Results as tables, records, pictures and pages. Nothing here weighs evidence."""
