"""matplotlib figures, and so seaborn's, plotnine's and MNE's: their picture, essence and numbers."""
