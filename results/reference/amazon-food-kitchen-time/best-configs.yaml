ranker:
  config: {candidates: 100, cases: 100000, folds: 10, trees: 600, leaves: 63, lr: 0.05,
    l2: 3.0, feature_share: 0.2, random_splits: true, network: none, network_epochs: 3,
    ease: true, stan: true, times: true, cross_domain: true, item_features: false}
  best_epochs:
    1: {food: 0, kitchen: 0}
    2: {food: 0, kitchen: 0}
psjnet-plus:
  config: {batch_size: 64, lr: 0.004, averaging: 0.2, hidden_size: 90, dropout: 0.35,
    weight_decay: 0.1, warm_up: 30, start: popularity, clip: 5.0, targets: all, softmax: sampled,
    softmax_samples: 1024, fixed_shapes: false, item_features: false, id_dropout: 0.3,
    roles: 4, cross_domain: true, variant: 1, split: false, join: true, loss: cross-entropy,
    negatives: 2048, sample_power: 0.25, score_penalty: 0.5, repeat: true, adaptive: false,
    encoder: attention, layers: 2, heads: 2, tied: true}
  best_epochs:
    1: {food: 32, kitchen: 22}
    2: {food: 8, kitchen: 15}
abxi:
  config: {batch_size: 128, lr: 0.002, averaging: 0.2, hidden_size: 128, dropout: 0.6,
    weight_decay: 3.0, warm_up: 30, start: popularity, clip: 5.0, targets: all, softmax: sampled,
    softmax_samples: 1024, fixed_shapes: false, item_features: false, id_dropout: 0.3,
    heads: 2, row_rank: 16, invariant_rank: 64, temperature: 0.75, joint: false}
  best_epochs:
    1: {food: 18, kitchen: 18}
    2: {food: 24, kitchen: 20}
sasrec:
  config: {batch_size: 128, lr: 0.005, averaging: 0.2, hidden_size: 90, dropout: 0.35,
    weight_decay: 0.1, warm_up: 30, start: popularity, clip: 5.0, targets: all, softmax: sampled,
    softmax_samples: 1024, fixed_shapes: false, item_features: false, id_dropout: 0.3,
    heads: 2, layers: 2, mixed: false}
  best_epochs:
    1: {food: 10, kitchen: 34}
    2: {food: 14, kitchen: 42}
gru4rec:
  config: {batch_size: 64, lr: 0.012, averaging: 0.2, hidden_size: 90, dropout: 0.35,
    weight_decay: 0.1, warm_up: 30, start: popularity, clip: 5.0, targets: all, softmax: sampled,
    softmax_samples: 1024, fixed_shapes: false, item_features: false, id_dropout: 0.3,
    loss: cross-entropy, negatives: 2048, sample_power: 0.25, score_penalty: 0.5}
  best_epochs:
    1: {food: 9, kitchen: 8}
    2: {food: 10, kitchen: 4}
stan:
  config: {neighbours: 200, recency: 4.0, nearness: 4.0, cross_domain: true}
  best_epochs:
    1: {food: 0, kitchen: 0}
ease:
  config: {l2: 200.0, source_weight: 0.5, max_side: 16384}
  best_epochs:
    1: {food: 0, kitchen: 0}
itemknn:
  config: {neighbours: 200, shrinkage: 20.0, decay: 0.8, cross_domain: false, itself: false}
  best_epochs:
    1: {food: 0, kitchen: 0}
ngram:
  config: {context: 3}
  best_epochs:
    1: {food: 0, kitchen: 0}
pop:
  config: {}
  best_epochs:
    1: {food: 0, kitchen: 0}
