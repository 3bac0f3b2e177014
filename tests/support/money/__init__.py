"""A state machine over every way that money moves, through the real services, the SDK and the fake Stripe.

`model` says what everyone should have, with arithmetic of its own. `world` checks the store against it after each
operation. The operations are in `paying_in`, `running`, `paying_out`, `bounties` and `upkeep`.
"""
