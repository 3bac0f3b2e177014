"""People, the parties that own wallets, and API tokens."""
