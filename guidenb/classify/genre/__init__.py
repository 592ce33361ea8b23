"""Page genres that span sites."""
