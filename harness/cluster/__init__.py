"""Where a sweep runs: an embedded Ray, a running one, or a launched cluster."""
