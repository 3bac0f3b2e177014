"""Tries code on the examples in a request, and chooses among drafts. The code could cheat, so this is no score."""
