ncf:
  about: NCF-MLP++, an MLP per domain over a shared account embedding
  class: lightning_models.baselines.ncf:NCF
  kind: baseline
  search:
    factors: [16, 32, 64]
    width: [32, 64, 128]
    layers: {low: 1, high: 4}
    dropout: {low: 0.0, high: 0.5}
    lr: {low: 0.002, high: 0.03, log: true}
    l2: {low: 0.0001, high: 0.1, log: true}
    start: [popularity, uniform]
