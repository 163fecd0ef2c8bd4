"""From the `lowered` level to stock dialects."""
