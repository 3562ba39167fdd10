"""Whole functions as pipelines, and what else goes beyond the Array API."""
