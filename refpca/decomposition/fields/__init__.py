"""PCA of fields: EOFs of a sequence of frames, and the decorrelation of image bands."""
