"""Find the formula behind an experiment in as few experiments as possible."""
