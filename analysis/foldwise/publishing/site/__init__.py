"""The Quarto site: its hooks, preview, scaffold, extension and theme."""
