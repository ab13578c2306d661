"""The correlated topic model."""
