"""What every room shares: errors, settings, results and files. Imports no numeric library."""
