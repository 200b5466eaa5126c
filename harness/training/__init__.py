"""One fit of one model. Knows Lightning, not Ray."""
