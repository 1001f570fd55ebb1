"""Tuned versions of the slow parts. Each is tested to agree with the plain version it serves."""
