"""Findings about a user's data, and the post that tells them."""
