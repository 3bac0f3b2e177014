"""Buyers' secrets, encrypted."""
