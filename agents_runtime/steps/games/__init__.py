"""What `play` needs to run a game's rules."""
