"""Unscheduled blocks as formulas over their axes, and the ways in which these combine."""
