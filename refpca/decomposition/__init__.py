"""PCA, EOFs, common factors and mixtures, around the model that they share. Start with `pca`."""
