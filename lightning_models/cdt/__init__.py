"""CDT and DeepCDT: cross-domain collaborative filtering by translation."""
