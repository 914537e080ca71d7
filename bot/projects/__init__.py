"""From a request's `Origin` to the `Project` that the engine works in."""
