"""The tools that a team can be granted."""
