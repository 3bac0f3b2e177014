"""`recall`."""
