"""Mixtures, S = C F: factors, end members, non-negative factors and unmixing."""
