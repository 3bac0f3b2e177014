"""Fees, from the buyer's payment to each creator's share."""
