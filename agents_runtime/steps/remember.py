"""`remember`."""
