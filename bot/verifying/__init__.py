"""A review of each function that has changed in a project."""
