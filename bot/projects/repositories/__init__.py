"""The git repositories that the admin lists, and their commits as projects."""
