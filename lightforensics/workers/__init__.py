"""Jobs in other processes, here or on a Dask cluster. Imports no numeric library."""
