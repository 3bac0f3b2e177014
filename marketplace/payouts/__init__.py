"""Money that goes out through Stripe Connect."""
