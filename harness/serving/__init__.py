"""A confirmed model in use: histories in the user's own ids, top items out."""
