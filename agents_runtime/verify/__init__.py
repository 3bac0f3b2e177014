"""The platform's verdict on a delivery. A team cannot award it."""
