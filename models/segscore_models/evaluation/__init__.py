"""Measuring a model against labels, through the pipeline that users run."""
