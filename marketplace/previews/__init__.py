"""Lets a buyer use a delivery without downloading it."""
