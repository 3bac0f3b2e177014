"""Wallets, on a double-entry ledger that the database keeps append-only and balanced."""
