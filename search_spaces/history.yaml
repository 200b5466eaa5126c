history:
  about: The case's own items, newest first, then pop
  class: lightning_models.baselines.history:History
  kind: baseline
  default_on: [next-item, ratings]
  search:
    skip_last: [true, false]
