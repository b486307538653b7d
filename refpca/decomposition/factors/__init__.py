"""Common factors: their extraction, their fit, and the diagnostics of a correlation matrix."""
