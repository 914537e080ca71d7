"""Work inside a project. A task's files stay the few that matter, and the rest is laid beneath them."""
