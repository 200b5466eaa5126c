psjnet2:
  about: PSJNet-II, which keeps a state per role and joins them by attention
  class: lightning_models.psjnet.model:PSJNet
  kind: paper
  default_on: [next-item, ratings]
  fixed: {cross_domain: true, variant: 2, split: true, join: true}
  paper: {hidden_size: 90, roles: 4, lr: 0.001, batch_size: 64, dropout: 0.2, targets: last}
  search:
    roles: {low: 1, high: 5}
    hidden_size: {low: 30, high: 180, step: 30}
    dropout: {low: 0.0, high: 0.6}
    lr: {low: 0.003, high: 0.03, log: true}
    weight_decay: {low: 0.01, high: 0.5, log: true}
