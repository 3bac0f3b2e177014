"""Export and deletion of all that the store holds about one person."""
