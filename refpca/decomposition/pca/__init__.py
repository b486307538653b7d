"""Principal component analysis: the estimator, its solvers, and what builds on a fit."""
