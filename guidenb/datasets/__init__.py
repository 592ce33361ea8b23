"""Generated auction sites."""
