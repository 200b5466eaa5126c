"""Model names, their search spaces and their settings."""
