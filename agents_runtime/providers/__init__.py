"""Language models behind the official SDKs, and the operator's settings for them."""
