"""The one input path: from whatever a user holds to a parsed page."""
