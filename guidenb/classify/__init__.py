"""Classifiers of page types and genres."""
