"""Compares an exported formula with the simulator, at points that the study never saw."""

import runpy
import sys

import numpy as np
from pipe import friction

formula = runpy.run_path(sys.argv[1])["predict_friction"]
reynolds, roughness = np.exp(np.random.default_rng(0).uniform(np.log([4e3, 1e-6]), np.log([1e8, 0.05]), (1000, 2))).T
errors = np.abs(formula(reynolds, roughness) / np.vectorize(friction)(reynolds, roughness) - 1)
print(f"Off by under {np.quantile(errors, 0.95):.2%} at 95% of 1,000 points, and at worst by {errors.max():.2%}")
