conet:
  about: Target and source MLP towers with cross connections
  class: lightning_models.baselines.sconet:SCoNet
  kind: baseline
  fixed: {l1: 0}
  search:
    factors: [16, 32, 64]
    lr: {low: 0.002, high: 0.03, log: true}
    l2: {low: 0.0001, high: 0.1, log: true}
    start: [popularity, uniform]
