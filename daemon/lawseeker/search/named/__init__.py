"""Formulas whose constants have names: guesses, standard models, and forms with constants for each level of a group."""
