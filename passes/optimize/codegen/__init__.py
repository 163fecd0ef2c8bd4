"""Vector loop nests for stages."""
