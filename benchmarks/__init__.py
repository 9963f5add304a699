"""Speed measurements beside polars, DuckDB and scipy.sparse: `python -m benchmarks.speed`."""
