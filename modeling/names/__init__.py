"""Which printed names are one person, or one venue."""
