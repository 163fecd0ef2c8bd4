"""From the `tir` level to the `lowered` one, and on toward stock dialects."""
