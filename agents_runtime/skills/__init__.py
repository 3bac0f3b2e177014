"""Tools that teams have made, and how they are checked and run."""
