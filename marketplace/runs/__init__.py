"""Runs: launching and stopping them, their journals and ledgers, and the workers that carry them."""
