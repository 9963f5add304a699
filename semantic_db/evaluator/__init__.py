"""Running statements: syntax trees are compiled to closures, which a `Machine` calls."""
