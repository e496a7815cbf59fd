"""Seeded simulations whose truth is known, behind the error rates on the methods page."""
