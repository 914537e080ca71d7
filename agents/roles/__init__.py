"""The agents: a programmer, a blind test designer, a writer of inputs and an executor."""
