"""Fuzzers for the readers. Each module has `check(data)`, which fails if `data` shows a fault."""
