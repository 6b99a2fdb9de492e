"""The population of formulas and what proposes formulas to it."""
