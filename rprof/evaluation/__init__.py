"""Judging profiles against something else."""
