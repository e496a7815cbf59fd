"""Speed beside the usual way of doing each job, and calibration of the statistics."""
