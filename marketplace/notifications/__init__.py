"""Tells people and their programs what has happened to their runs: by e-mail, and by signed webhooks."""
