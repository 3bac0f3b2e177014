"""Money that comes in through Stripe: top-ups, their refunds and disputes, and the webhooks that tell of them."""
