"""What each buyer's install of a team remembers."""
