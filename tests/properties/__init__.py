"""Seeded tests that each fast path equals the plain definition."""
