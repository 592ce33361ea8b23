"""Editing the text of a page from several browsers at once."""
