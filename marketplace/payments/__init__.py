"""Money that comes in through Stripe, and goes back by refund or dispute.

A webhook, a buyer's return and the reconciler all do one thing: `looking.look` fetches everything that Stripe knows
about a top-up, and `booking` brings the ledger into line with it. So order and repetition cannot matter.
"""
