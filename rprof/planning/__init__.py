"""Putting a profile to work: scores, explanations, rules and the screening load."""
