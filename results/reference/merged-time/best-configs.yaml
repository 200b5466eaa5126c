psjnet1:
  config: {batch_size: 64, lr: 0.012, averaging: 0.2, hidden_size: 90, dropout: 0.35,
    weight_decay: 0.1, warm_up: 30, start: popularity, clip: 5.0, targets: all, softmax: sampled,
    softmax_samples: 1024, fixed_shapes: false, item_features: false, id_dropout: 0.3,
    roles: 4, cross_domain: true, variant: 1, split: true, join: true}
  best_epochs:
    1: {food: 11, kitchen: 5}
    2: {food: 7, kitchen: 5}
    3: {food: 10, kitchen: 6}
    4: {food: 9, kitchen: 6}
    5: {food: 7, kitchen: 9}
psjnet2:
  config: {batch_size: 64, lr: 0.012, averaging: 0.2, hidden_size: 90, dropout: 0.35,
    weight_decay: 0.1, warm_up: 30, start: popularity, clip: 5.0, targets: all, softmax: sampled,
    softmax_samples: 1024, fixed_shapes: false, item_features: false, id_dropout: 0.3,
    roles: 4, cross_domain: true, variant: 2, split: true, join: true}
  best_epochs:
    1: {food: 5, kitchen: 9}
    2: {food: 5, kitchen: 5}
    3: {food: 7, kitchen: 7}
    4: {food: 8, kitchen: 6}
    5: {food: 7, kitchen: 5}
psjnet-no-psj:
  config: {batch_size: 64, lr: 0.012, averaging: 0.2, hidden_size: 90, dropout: 0.35,
    weight_decay: 0.1, warm_up: 30, start: popularity, clip: 5.0, targets: all, softmax: sampled,
    softmax_samples: 1024, fixed_shapes: false, item_features: false, id_dropout: 0.3,
    roles: 4, cross_domain: false, variant: 2, split: true, join: true}
  best_epochs:
    1: {food: 7, kitchen: 7}
    2: {food: 6, kitchen: 8}
    3: {food: 10, kitchen: 5}
    4: {food: 9, kitchen: 8}
    5: {food: 6, kitchen: 7}
psjnet1-no-sj:
  config: {batch_size: 64, lr: 0.012, averaging: 0.2, hidden_size: 90, dropout: 0.35,
    weight_decay: 0.1, warm_up: 30, start: popularity, clip: 5.0, targets: all, softmax: sampled,
    softmax_samples: 1024, fixed_shapes: false, item_features: false, id_dropout: 0.3,
    roles: 4, cross_domain: true, variant: 1, split: false, join: true}
  best_epochs:
    1: {food: 5, kitchen: 8}
    2: {food: 5, kitchen: 7}
    3: {food: 7, kitchen: 11}
    4: {food: 5, kitchen: 7}
    5: {food: 5, kitchen: 8}
psjnet2-no-j:
  config: {batch_size: 64, lr: 0.012, averaging: 0.2, hidden_size: 90, dropout: 0.35,
    weight_decay: 0.1, warm_up: 30, start: popularity, clip: 5.0, targets: all, softmax: sampled,
    softmax_samples: 1024, fixed_shapes: false, item_features: false, id_dropout: 0.3,
    roles: 4, cross_domain: true, variant: 2, split: true, join: false}
  best_epochs:
    1: {food: 5, kitchen: 7}
    2: {food: 6, kitchen: 13}
    3: {food: 9, kitchen: 7}
    4: {food: 6, kitchen: 9}
    5: {food: 9, kitchen: 10}
psjnet2-no-s:
  config: {batch_size: 64, lr: 0.012, averaging: 0.2, hidden_size: 90, dropout: 0.35,
    weight_decay: 0.1, warm_up: 30, start: popularity, clip: 5.0, targets: all, softmax: sampled,
    softmax_samples: 1024, fixed_shapes: false, item_features: false, id_dropout: 0.3,
    roles: 4, cross_domain: true, variant: 2, split: false, join: true}
  best_epochs:
    1: {food: 5, kitchen: 9}
    2: {food: 9, kitchen: 6}
    3: {food: 7, kitchen: 5}
    4: {food: 6, kitchen: 13}
    5: {food: 6, kitchen: 5}
psjnet1@roles=1:
  config: {batch_size: 64, lr: 0.012, averaging: 0.2, hidden_size: 90, dropout: 0.35,
    weight_decay: 0.1, warm_up: 30, start: popularity, clip: 5.0, targets: all, softmax: sampled,
    softmax_samples: 1024, fixed_shapes: false, item_features: false, id_dropout: 0.3,
    roles: 1, cross_domain: true, variant: 1, split: true, join: true}
  best_epochs:
    1: {food: 8, kitchen: 7}
    2: {food: 9, kitchen: 8}
    3: {food: 7, kitchen: 5}
    4: {food: 9, kitchen: 10}
    5: {food: 6, kitchen: 9}
psjnet2@roles=1:
  config: {batch_size: 64, lr: 0.012, averaging: 0.2, hidden_size: 90, dropout: 0.35,
    weight_decay: 0.1, warm_up: 30, start: popularity, clip: 5.0, targets: all, softmax: sampled,
    softmax_samples: 1024, fixed_shapes: false, item_features: false, id_dropout: 0.3,
    roles: 1, cross_domain: true, variant: 2, split: true, join: true}
  best_epochs:
    1: {food: 7, kitchen: 7}
    2: {food: 9, kitchen: 6}
    3: {food: 6, kitchen: 8}
    4: {food: 9, kitchen: 4}
    5: {food: 7, kitchen: 6}
