"""Reads the teams of other frameworks, as data."""
