"""Keeping blocks in SQLite, and finding them again."""
