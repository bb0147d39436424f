"""The search that finds a mixed model's optimum, so that lme4 need only evaluate it."""
