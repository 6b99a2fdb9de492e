"""Formulas that approximate what has no short law, grown term by term as engineers' correlations are."""
