"""Mathematics that knows nothing of photos or faces."""
