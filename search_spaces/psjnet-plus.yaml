psjnet-plus:
  about: PSJNet with a repeat-or-explore decoder, attention and optional adaptive roles
  class: lightning_models.psjnet.plus:PSJNetPlus
  kind: new
  paper: {hidden_size: 90, roles: 4, lr: 0.001, batch_size: 64, dropout: 0.2, targets: last}
  search:
    adaptive: [false, true]
    roles: {low: 2, high: 5, when: {adaptive: true}}
    hidden_size: {low: 30, high: 180, step: 30}
    dropout: {low: 0.0, high: 0.6}
    lr: {low: 0.001, high: 0.015, log: true}
    weight_decay: {low: 0.01, high: 0.5, log: true}
    encoder: [attention, gru]
    layers: {low: 1, high: 3, when: {encoder: attention}}
