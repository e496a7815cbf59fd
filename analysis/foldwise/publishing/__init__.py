"""Reports, their cache, page checks, released versions, and the Quarto extension."""
