"""Indices, bounds, aliases and accessed regions. No analysis changes the IR."""
