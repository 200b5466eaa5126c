psjnet:
  about: PSJNet with the variant and switches chosen by the search
  class: lightning_models.psjnet.model:PSJNet
  kind: paper
  paper: {hidden_size: 90, roles: 4, lr: 0.001, batch_size: 64, dropout: 0.2, targets: last}
  search:
    cross_domain: [true, false]
    variant: {choices: [1, 2], when: {cross_domain: true}}
    split: {choices: [true, false], when: {cross_domain: true}}
    join: {choices: [true, false], when: {cross_domain: true, variant: 2}}
    roles: {low: 1, high: 5, when: {cross_domain: true, split: true}}
    hidden_size: {low: 30, high: 180, step: 30}
    dropout: {low: 0.0, high: 0.6}
    lr: {low: 0.003, high: 0.03, log: true}
    weight_decay: {low: 0.01, high: 0.5, log: true}
