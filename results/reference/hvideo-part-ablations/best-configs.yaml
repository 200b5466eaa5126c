psjnet1:
  config: {batch_size: 64, lr: 0.012, averaging: 0.2, hidden_size: 90, dropout: 0.35,
    weight_decay: 0.1, warm_up: 30, start: popularity, clip: 5.0, targets: all, softmax: sampled,
    softmax_samples: 1024, fixed_shapes: false, item_features: false, id_dropout: 0.3,
    roles: 4, cross_domain: true, variant: 1, split: true, join: true}
  best_epochs:
    1: {V: 5.333, E: 8.667}
    2: {V: 7.667, E: 5.667}
    3: {V: 6.667, E: 6.667}
    4: {V: 4.667, E: 6}
    5: {V: 5.333, E: 4.667}
psjnet2:
  config: {batch_size: 64, lr: 0.012, averaging: 0.2, hidden_size: 90, dropout: 0.35,
    weight_decay: 0.1, warm_up: 30, start: popularity, clip: 5.0, targets: all, softmax: sampled,
    softmax_samples: 1024, fixed_shapes: false, item_features: false, id_dropout: 0.3,
    roles: 4, cross_domain: true, variant: 2, split: true, join: true}
  best_epochs:
    1: {V: 7.667, E: 5.667}
    2: {V: 10.333, E: 8}
    3: {V: 6.667, E: 4}
    4: {V: 5.333, E: 4.667}
    5: {V: 6.667, E: 6.333}
psjnet-no-psj:
  config: {batch_size: 64, lr: 0.012, averaging: 0.2, hidden_size: 90, dropout: 0.35,
    weight_decay: 0.1, warm_up: 30, start: popularity, clip: 5.0, targets: all, softmax: sampled,
    softmax_samples: 1024, fixed_shapes: false, item_features: false, id_dropout: 0.3,
    roles: 4, cross_domain: false, variant: 2, split: true, join: true}
  best_epochs:
    1: {V: 11.667, E: 10.667}
    2: {V: 8.333, E: 9}
    3: {V: 5.667, E: 5.667}
    4: {V: 14, E: 15.667}
    5: {V: 7.667, E: 7.667}
psjnet1-no-sj:
  config: {batch_size: 64, lr: 0.012, averaging: 0.2, hidden_size: 90, dropout: 0.35,
    weight_decay: 0.1, warm_up: 30, start: popularity, clip: 5.0, targets: all, softmax: sampled,
    softmax_samples: 1024, fixed_shapes: false, item_features: false, id_dropout: 0.3,
    roles: 4, cross_domain: true, variant: 1, split: false, join: true}
  best_epochs:
    1: {V: 6, E: 6.333}
    2: {V: 10.333, E: 11.333}
    3: {V: 6.667, E: 5.667}
    4: {V: 5, E: 6}
    5: {V: 4.333, E: 5.333}
psjnet2-no-j:
  config: {batch_size: 64, lr: 0.012, averaging: 0.2, hidden_size: 90, dropout: 0.35,
    weight_decay: 0.1, warm_up: 30, start: popularity, clip: 5.0, targets: all, softmax: sampled,
    softmax_samples: 1024, fixed_shapes: false, item_features: false, id_dropout: 0.3,
    roles: 4, cross_domain: true, variant: 2, split: true, join: false}
  best_epochs:
    1: {V: 5.667, E: 7}
    2: {V: 5.667, E: 7.667}
    3: {V: 8, E: 7.667}
    4: {V: 9.667, E: 8.333}
    5: {V: 5, E: 6}
psjnet2-no-s:
  config: {batch_size: 64, lr: 0.012, averaging: 0.2, hidden_size: 90, dropout: 0.35,
    weight_decay: 0.1, warm_up: 30, start: popularity, clip: 5.0, targets: all, softmax: sampled,
    softmax_samples: 1024, fixed_shapes: false, item_features: false, id_dropout: 0.3,
    roles: 4, cross_domain: true, variant: 2, split: false, join: true}
  best_epochs:
    1: {V: 13, E: 13.333}
    2: {V: 6.667, E: 6.667}
    3: {V: 4.333, E: 6}
    4: {V: 5.333, E: 5.333}
    5: {V: 5.667, E: 6.667}
psjnet1@roles=1:
  config: {batch_size: 64, lr: 0.012, averaging: 0.2, hidden_size: 90, dropout: 0.35,
    weight_decay: 0.1, warm_up: 30, start: popularity, clip: 5.0, targets: all, softmax: sampled,
    softmax_samples: 1024, fixed_shapes: false, item_features: false, id_dropout: 0.3,
    roles: 1, cross_domain: true, variant: 1, split: true, join: true}
  best_epochs:
    1: {V: 6, E: 7.667}
    2: {V: 6, E: 5}
    3: {V: 7, E: 7.333}
    4: {V: 10.667, E: 8.333}
    5: {V: 5, E: 3.333}
