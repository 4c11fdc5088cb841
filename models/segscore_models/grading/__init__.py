"""Fitting and measuring the shipped grader."""
