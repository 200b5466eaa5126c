fnn:
  about: An MLP over the embeddings of a trained factorisation machine
  class: lightning_models.baselines.fnn:FNN
  kind: baseline
  default_on: [ratings]
  search:
    factors: {low: 16, high: 128, step: 16}
    l2: {low: 0.0001, high: 0.3, log: true}
    width: [32, 64, 128]
    dropout: {low: 0.0, high: 0.5}
    pretrain_epochs: {low: 1, high: 10, log: true}
    lr: {low: 0.0003, high: 0.01, log: true}
    start: [popularity, uniform]
