"""What a creator asks for a team, and the stake behind a guarantee."""
