"""Checks every record of money against the others."""
