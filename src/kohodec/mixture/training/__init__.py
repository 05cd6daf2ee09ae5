"""Batch winner-take-all training of networks."""
