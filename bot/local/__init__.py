"""Requests from this process's own user: the terminal, a Python program or an editor's agent."""
