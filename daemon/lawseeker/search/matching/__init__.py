"""Finds formulas by enumerating small expressions and meeting the labels in the middle."""
