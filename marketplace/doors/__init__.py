"""What every door for programs shares: the limits on a token, and requests that are sent twice."""
