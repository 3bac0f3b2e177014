"""The pages. Each view turns one request into one service call or a few queries."""
