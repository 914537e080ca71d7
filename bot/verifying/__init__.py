"""A review of each function that has changed in a project."""

MOST_FUNCTIONS = 20  # in one run, unless told
