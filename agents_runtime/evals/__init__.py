"""Measures teams. A case is an ordinary run with no checks; the hidden ones meet its files only after it has ended."""
