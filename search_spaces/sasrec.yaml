sasrec:
  about: Causal self-attention, on one domain or the mixed history
  class: lightning_models.baselines.sasrec:SASRec
  kind: baseline
  paper: {hidden_size: 90, lr: 0.001, batch_size: 64, dropout: 0.2, targets: last}
  search:
    hidden_size: {low: 30, high: 180, step: 30}
    dropout: {low: 0.0, high: 0.6}
    lr: {low: 0.001, high: 0.015, log: true}
    weight_decay: {low: 0.01, high: 0.5, log: true}
    layers: {low: 1, high: 3}
    heads: [1, 2]
    mixed: [false, true]
