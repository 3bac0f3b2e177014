"""`team`: runs a team that was written during the run."""
