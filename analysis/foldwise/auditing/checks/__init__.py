"""One module for each finding."""
