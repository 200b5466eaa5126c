"""Finding a cluster, and the laptop's and the head's sides of a sweep on one."""
