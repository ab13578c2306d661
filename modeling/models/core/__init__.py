"""What every topic model shares: documents, the E-step, priors and stopping rules."""
