"""Looks for a better version of a team. `search` decides what to run next, and whoever drives it runs that."""
