psjnet-plus:
  about: PSJNet with a repeat-or-explore decoder and roles that adapt
  class: lightning_models.psjnet.plus:PSJNetPlus
  kind: new
  search:
    hidden_size: {low: 30, high: 180, step: 30}
    dropout: {low: 0.0, high: 0.8}
    lr: {low: 0.0003, high: 0.01, log: true}
