"""Fitting and comparing classifiers of translation difficulty."""
