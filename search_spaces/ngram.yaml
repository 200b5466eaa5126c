ngram:
  about: What followed the last 3, 2 or 1 items in training, then pop
  class: lightning_models.baselines.ngram:NGram
  kind: baseline
  default_on: [next-item, ratings]
