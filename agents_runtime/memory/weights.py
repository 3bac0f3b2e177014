"""Fetches the embedding model."""
