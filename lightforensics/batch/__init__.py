"""Many photos: finding them, sharing them among workers, and keeping the results. Imports no numeric library."""
