"""The `tirbridge` command."""

from .dispatch import main

__all__ = ["main"]
