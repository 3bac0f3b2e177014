"""`make_skill`."""
