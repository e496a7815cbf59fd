"""Splits, the one fitting engine, and the statistics derived from its predictions."""
