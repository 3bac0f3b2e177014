"""Calls a delivered Python function from another process, which it can neither read nor end with success."""
