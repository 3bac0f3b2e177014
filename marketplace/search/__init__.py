"""Finds listings by their words and their meaning. The catalog tells it what to index."""
