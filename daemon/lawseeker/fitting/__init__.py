"""Constants and scores: optimisers, noise, description length and prediction."""
