"""Drives a search for a better team with private batches and runs of the coach. Its result is only ever a draft."""
