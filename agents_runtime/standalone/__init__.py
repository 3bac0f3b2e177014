"""What a run has in place of a store: this machine's models, belongings and built-in teams to hire."""
