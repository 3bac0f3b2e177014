"""What a creator asks for a team, and the stake behind their guarantees."""
