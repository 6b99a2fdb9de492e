"""Trials, labels, the verdict and their store."""
