psjnet2:
  config: {batch_size: 64, lr: 0.001, averaging: 0.0, hidden_size: 90, dropout: 0.2,
    weight_decay: 0.0, warm_up: 0, start: uniform, clip: 5.0, targets: last, softmax: full,
    softmax_samples: 1024, fixed_shapes: false, item_features: false, id_dropout: 0.3,
    roles: 4, cross_domain: true, variant: 2, split: true, join: true}
  best_epochs:
    1: {V: 30, E: 30}
psjnet1:
  config: {batch_size: 64, lr: 0.001, averaging: 0.0, hidden_size: 90, dropout: 0.2,
    weight_decay: 0.0, warm_up: 0, start: uniform, clip: 5.0, targets: last, softmax: full,
    softmax_samples: 1024, fixed_shapes: false, item_features: false, id_dropout: 0.3,
    roles: 4, cross_domain: true, variant: 1, split: true, join: true}
  best_epochs:
    1: {V: 30, E: 29}
gru4rec:
  config: {batch_size: 64, lr: 0.001, averaging: 0.0, hidden_size: 90, dropout: 0.2,
    weight_decay: 0.0, warm_up: 0, start: uniform, clip: 5.0, targets: last, softmax: full,
    softmax_samples: 1024, fixed_shapes: false, item_features: false, id_dropout: 0.3,
    loss: cross-entropy, negatives: 2048, sample_power: 0.25, score_penalty: 0.5}
  best_epochs:
    1: {V: 30, E: 30}
itemknn:
  config: {neighbours: 200, shrinkage: 20.0, decay: 0.0, cross_domain: false, itself: false}
  best_epochs:
    1: {V: 0, E: 0}
ngram:
  config: {context: 3}
  best_epochs:
    1: {V: 0, E: 0}
history:
  config: {skip_last: true}
  best_epochs:
    1: {V: 0, E: 0}
pop:
  config: {}
  best_epochs:
    1: {V: 0, E: 0}
