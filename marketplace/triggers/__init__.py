"""Runs that start by themselves: on a schedule, or when a secret address is called."""
