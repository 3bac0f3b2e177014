"""The models and prices that the operator has set in the store."""
