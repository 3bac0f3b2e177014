"""Runs a team from its journal to a named end."""
