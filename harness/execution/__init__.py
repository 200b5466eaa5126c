"""Running a sweep's jobs on Ray."""
