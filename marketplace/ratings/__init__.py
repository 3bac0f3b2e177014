"""What the people who ran a team say of it, and its creator's replies."""
