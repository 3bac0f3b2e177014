"""What a team remembers between runs."""
