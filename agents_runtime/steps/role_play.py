"""`role_play`."""
