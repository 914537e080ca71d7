"""The Model Context Protocol: the terminal's abilities, as tools for another agent."""
