fm:
  about: A factorisation machine on the target domain, with the BPR loss
  class: lightning_models.baselines.fm:FM
  kind: baseline
  default_on: [ratings]
  search:
    factors: {low: 16, high: 128, step: 16}
    lr: {low: 0.002, high: 0.05, log: true}
    l2: {low: 0.0001, high: 0.3, log: true}
    start: [popularity, uniform]
