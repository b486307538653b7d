"""Minimization: bounded Newton steps, quasi-Newton steps and block pivoting."""
