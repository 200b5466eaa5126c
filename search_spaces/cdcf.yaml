cdcf:
  about: A factorisation machine with a block of ratings per source domain
  class: lightning_models.baselines.cdcf:CDCF
  kind: baseline
  default_on: [ratings]
  search:
    factors: {low: 16, high: 128, step: 16}
    lr: {low: 0.002, high: 0.05, log: true}
    l2: {low: 0.0001, high: 0.3, log: true}
    start: [popularity, uniform]
