"""The operator's decisions, what prompts them, and their log."""
