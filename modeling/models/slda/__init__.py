"""Supervised latent Dirichlet allocation."""
