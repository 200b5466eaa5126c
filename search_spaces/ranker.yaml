ranker:
  about: Counting models propose candidates, and boosted trees order them
  class: lightning_models.ranker.model:Ranker
  kind: new
  default_on: []
  search:
    leaves: {low: 7, high: 255, log: true}
    lr: {low: 0.03, high: 0.2, log: true}
    l2: {low: 1.0, high: 1000.0, log: true}
    feature_share: {low: 0.1, high: 0.8}
    random_splits: [true, false]
