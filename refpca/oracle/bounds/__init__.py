"""Proved bounds on the errors of a given decomposition. docs/verdict_proof.md gives the argument.

In reading order: fixed_point, residuals, inertia, spectrum, enclosures, certificates, one_sided,
problems, complex_problems.
"""
