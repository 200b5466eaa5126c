"""PSJNet (Sun et al.): parallel split-join networks for shared accounts."""
