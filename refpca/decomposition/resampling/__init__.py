"""The bootstrap: confidence intervals from refits of resampled rows. It needs CPython."""
