"""Finds formulas by small changes to good ones, with every constant fitted again."""
