history:
  about: The case's own items, newest first, then pop
  class: lightning_models.baselines.history:History
  kind: baseline
  search:
    skip_last: [true, false]
