gru4rec-repeat:
  about: gru4rec with the repeat-or-explore decoder
  class: lightning_models.baselines.repeat:GRU4RecRepeat
  kind: baseline
  paper: {hidden_size: 90, lr: 0.001, batch_size: 64, dropout: 0.2, targets: last, loss: cross-entropy}
  search:
    hidden_size: {low: 30, high: 180, step: 30}
    dropout: {low: 0.0, high: 0.6}
    lr: {low: 0.003, high: 0.03, log: true}
    weight_decay: {low: 0.01, high: 0.5, log: true}
    loss: [cross-entropy, bpr-max, top1-max]
    sample_power: {low: 0.0, high: 0.75, when: {loss: [bpr-max, top1-max]}}
    score_penalty: {low: 0.01, high: 2.0, log: true, when: {loss: bpr-max}}
