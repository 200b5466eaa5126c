"""The plan, the search, Ray and the results folder."""
