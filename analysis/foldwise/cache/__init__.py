"""Remembered pure work, and files that are written whole."""
