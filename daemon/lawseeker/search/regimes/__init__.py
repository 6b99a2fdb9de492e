"""Finds laws with regimes: pieces from the labels that a formula does fit, and then the conditions between them."""
