"""Extracting tables from pages that share a template."""
