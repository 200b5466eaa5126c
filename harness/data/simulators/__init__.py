"""The seeded datasets `demo` and `demo-ratings`."""
