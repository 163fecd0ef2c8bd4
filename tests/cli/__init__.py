"""The `tirbridge` command, as a user at a shell sees it."""
