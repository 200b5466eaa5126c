psjnet-no-psj:
  about: PSJNet without the cross-domain representation
  class: lightning_models.psjnet.model:PSJNet
  kind: ablation
  ablation_of: [psjnet1, psjnet2]
  fixed: {cross_domain: false}
  paper: {hidden_size: 90, lr: 0.001, batch_size: 64, dropout: 0.2, targets: last}
  search:
    hidden_size: {low: 30, high: 180, step: 30}
    dropout: {low: 0.0, high: 0.6}
    lr: {low: 0.003, high: 0.03, log: true}
    weight_decay: {low: 0.01, high: 0.5, log: true}
