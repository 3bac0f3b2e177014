"""A store's signed account of a run, and how anybody checks it. docs/receipts.md gives the format."""
