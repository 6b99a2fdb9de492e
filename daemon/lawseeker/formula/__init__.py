"""The one representation of a formula, with its evaluators, parser and printers."""
