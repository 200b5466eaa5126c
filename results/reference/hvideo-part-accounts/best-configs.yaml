bprmf:
  config: {batch_size: 512, lr: 0.01, averaging: 0.3, factors: 32, negatives: 5, start: uniform,
    l2: 0.01}
  best_epochs:
    1: {V: 35, E: 28}
    2: {V: 11, E: 12}
    3: {V: 38, E: 36}
conet:
  config: {batch_size: 1024, lr: 0.01, averaging: 0.3, factors: 32, negatives: 4,
    start: popularity, l2: 0.01, l1: 0.0}
  best_epochs:
    1: {V: 2, E: 13}
    2: {V: 6, E: 13}
    3: {V: 4, E: 10}
ease:
  config: {l2: 200.0, source_weight: 0.5, max_side: 16384}
  best_epochs:
    1: {V: 0, E: 0}
gru4rec:
  config: {batch_size: 64, lr: 0.012, averaging: 0.2, hidden_size: 90, dropout: 0.35,
    weight_decay: 0.1, warm_up: 30, start: popularity, clip: 5.0, targets: all, softmax: sampled,
    softmax_samples: 1024, fixed_shapes: false, item_features: false, id_dropout: 0.3,
    loss: cross-entropy, negatives: 2048, sample_power: 0.25, score_penalty: 0.5}
  best_epochs:
    1: {V: 4.667, E: 5.333}
    2: {V: 11.667, E: 11.333}
    3: {V: 5, E: 5.333}
gru4rec-repeat:
  config: {batch_size: 64, lr: 0.008, averaging: 0.2, hidden_size: 90, dropout: 0.35,
    weight_decay: 0.1, warm_up: 30, start: popularity, clip: 5.0, targets: all, softmax: sampled,
    softmax_samples: 1024, fixed_shapes: false, item_features: false, id_dropout: 0.3,
    loss: cross-entropy, negatives: 2048, sample_power: 0.25, score_penalty: 0.5}
  best_epochs:
    1: {V: 3.333, E: 4.667}
    2: {V: 3.667, E: 7.333}
    3: {V: 4.333, E: 6.333}
hgru4rec:
  config: {batch_size: 64, lr: 0.012, averaging: 0.2, hidden_size: 90, dropout: 0.35,
    weight_decay: 0.1, warm_up: 30, start: popularity, clip: 5.0, targets: all, softmax: sampled,
    softmax_samples: 1024, fixed_shapes: false, item_features: false, id_dropout: 0.3,
    loss: cross-entropy, negatives: 2048, sample_power: 0.25, score_penalty: 0.5,
    visit_gap: 30.0, propagate: false}
  best_epochs:
    1: {V: 7.667, E: 7.667}
    2: {V: 7.333, E: 7.667}
    3: {V: 6.667, E: 10}
history:
  config: {skip_last: true}
  best_epochs:
    1: {V: 0, E: 0}
ials:
  config: {factors: 192, items_per_factor: 64, alpha: 0.3, l2: 1.0, power: 1.0, rounds: 12,
    cross_domain: true}
  best_epochs:
    1: {V: 0, E: 0}
    2: {V: 0, E: 0}
    3: {V: 0, E: 0}
itemknn:
  config: {neighbours: 200, shrinkage: 20.0, decay: 0.8, cross_domain: false, itself: false}
  best_epochs:
    1: {V: 0, E: 0}
ncf:
  config: {batch_size: 1024, lr: 0.01, averaging: 0.3, factors: 32, negatives: 4,
    start: popularity, width: 64, layers: 3, dropout: 0.0, l2: 0.01}
  best_epochs:
    1: {V: 4, E: 17}
    2: {V: 9, E: 12}
    3: {V: 2, E: 13}
ngram:
  config: {context: 3}
  best_epochs:
    1: {V: 0, E: 0}
pop:
  config: {}
  best_epochs:
    1: {V: 0, E: 0}
sasrec:
  config: {batch_size: 128, lr: 0.005, averaging: 0.2, hidden_size: 90, dropout: 0.35,
    weight_decay: 0.1, warm_up: 30, start: popularity, clip: 5.0, targets: all, softmax: sampled,
    softmax_samples: 1024, fixed_shapes: false, item_features: false, id_dropout: 0.3,
    heads: 2, layers: 2, mixed: false}
  best_epochs:
    1: {V: 5, E: 6.333}
    2: {V: 5.667, E: 5.667}
    3: {V: 9.333, E: 11}
sasrec-repeat:
  config: {batch_size: 128, lr: 0.005, averaging: 0.2, hidden_size: 90, dropout: 0.35,
    weight_decay: 0.1, warm_up: 30, start: popularity, clip: 5.0, targets: all, softmax: sampled,
    softmax_samples: 1024, fixed_shapes: false, item_features: false, id_dropout: 0.3,
    heads: 2, layers: 2, mixed: false}
  best_epochs:
    1: {V: 5, E: 5}
    2: {V: 5, E: 6}
    3: {V: 5.333, E: 5}
stan:
  config: {neighbours: 200, recency: 4.0, nearness: 4.0, cross_domain: true}
  best_epochs:
    1: {V: 0, E: 0}
cdt:
  config: {batch_size: 2048, lr: 0.015, averaging: 0.3, factors: 30, negatives: 5,
    start: popularity, l2: 0.01, source_clusters: 20, target_clusters: 10, neighbours: 10,
    sparsity: 0.01, source_positives: true, weighted: true, translations: true, sources: true}
  best_epochs:
    1: {V: 7, E: 10}
    2: {V: 2, E: 12}
    3: {V: 1, E: 9}
deepcdt:
  config: {batch_size: 2048, lr: 0.002, averaging: 0.3, factors: 30, negatives: 5,
    start: popularity, width: 64, dropout: 0.1, pretrain_epochs: 2, pretrain_lr: 0.015,
    l2: 0.01, source_clusters: 20, target_clusters: 10, neighbours: 10, sparsity: 0.01,
    source_positives: true, weighted: true, translations: true, sources: true, layers: 5}
  best_epochs:
    1: {V: 12, E: 21}
    2: {V: 17, E: 18}
    3: {V: 1, E: 9}
psjnet:
  config: {batch_size: 64, lr: 0.012, averaging: 0.2, hidden_size: 90, dropout: 0.35,
    weight_decay: 0.1, warm_up: 30, start: popularity, clip: 5.0, targets: all, softmax: sampled,
    softmax_samples: 1024, fixed_shapes: false, item_features: false, id_dropout: 0.3,
    roles: 4, cross_domain: true, variant: 2, split: true, join: true}
  best_epochs:
    1: {V: 5, E: 7.667}
    2: {V: 5.333, E: 4}
    3: {V: 5.333, E: 7.667}
psjnet1:
  config: {batch_size: 64, lr: 0.012, averaging: 0.2, hidden_size: 90, dropout: 0.35,
    weight_decay: 0.1, warm_up: 30, start: popularity, clip: 5.0, targets: all, softmax: sampled,
    softmax_samples: 1024, fixed_shapes: false, item_features: false, id_dropout: 0.3,
    roles: 4, cross_domain: true, variant: 1, split: true, join: true}
  best_epochs:
    1: {V: 4.667, E: 5.333}
    2: {V: 6, E: 4.667}
    3: {V: 6.667, E: 7.667}
psjnet2:
  config: {batch_size: 64, lr: 0.012, averaging: 0.2, hidden_size: 90, dropout: 0.35,
    weight_decay: 0.1, warm_up: 30, start: popularity, clip: 5.0, targets: all, softmax: sampled,
    softmax_samples: 1024, fixed_shapes: false, item_features: false, id_dropout: 0.3,
    roles: 4, cross_domain: true, variant: 2, split: true, join: true}
  best_epochs:
    1: {V: 5, E: 7.667}
    2: {V: 5.333, E: 4}
    3: {V: 5.333, E: 7.667}
psjnet-no-psj:
  config: {batch_size: 64, lr: 0.012, averaging: 0.2, hidden_size: 90, dropout: 0.35,
    weight_decay: 0.1, warm_up: 30, start: popularity, clip: 5.0, targets: all, softmax: sampled,
    softmax_samples: 1024, fixed_shapes: false, item_features: false, id_dropout: 0.3,
    roles: 4, cross_domain: false, variant: 2, split: true, join: true}
  best_epochs:
    1: {V: 4.667, E: 5.333}
    2: {V: 11.667, E: 11.333}
    3: {V: 5, E: 5.333}
psjnet1-no-sj:
  config: {batch_size: 64, lr: 0.012, averaging: 0.2, hidden_size: 90, dropout: 0.35,
    weight_decay: 0.1, warm_up: 30, start: popularity, clip: 5.0, targets: all, softmax: sampled,
    softmax_samples: 1024, fixed_shapes: false, item_features: false, id_dropout: 0.3,
    roles: 4, cross_domain: true, variant: 1, split: false, join: true}
  best_epochs:
    1: {V: 5.333, E: 4.333}
    2: {V: 6.667, E: 7.333}
    3: {V: 5.667, E: 5}
psjnet2-no-j:
  config: {batch_size: 64, lr: 0.012, averaging: 0.2, hidden_size: 90, dropout: 0.35,
    weight_decay: 0.1, warm_up: 30, start: popularity, clip: 5.0, targets: all, softmax: sampled,
    softmax_samples: 1024, fixed_shapes: false, item_features: false, id_dropout: 0.3,
    roles: 4, cross_domain: true, variant: 2, split: true, join: false}
  best_epochs:
    1: {V: 4, E: 8}
    2: {V: 5.333, E: 7.333}
    3: {V: 4.667, E: 4.667}
psjnet2-no-s:
  config: {batch_size: 64, lr: 0.012, averaging: 0.2, hidden_size: 90, dropout: 0.35,
    weight_decay: 0.1, warm_up: 30, start: popularity, clip: 5.0, targets: all, softmax: sampled,
    softmax_samples: 1024, fixed_shapes: false, item_features: false, id_dropout: 0.3,
    roles: 4, cross_domain: true, variant: 2, split: false, join: true}
  best_epochs:
    1: {V: 5, E: 4.667}
    2: {V: 6.333, E: 5.667}
    3: {V: 7, E: 7.333}
psjnet-plus:
  config: {batch_size: 64, lr: 0.004, averaging: 0.2, hidden_size: 90, dropout: 0.35,
    weight_decay: 0.1, warm_up: 30, start: popularity, clip: 5.0, targets: all, softmax: sampled,
    softmax_samples: 1024, fixed_shapes: false, item_features: false, id_dropout: 0.3,
    roles: 4, cross_domain: true, variant: 1, split: false, join: true, loss: cross-entropy,
    negatives: 2048, sample_power: 0.25, score_penalty: 0.5, repeat: true, adaptive: false,
    encoder: attention, layers: 2, heads: 2, tied: true}
  best_epochs:
    1: {V: 2.667, E: 5.333}
    2: {V: 3, E: 4}
    3: {V: 4.333, E: 4.333}
ranker:
  config: {candidates: 100, cases: 100000, folds: 10, trees: 600, leaves: 63, lr: 0.05,
    l2: 3.0, feature_share: 0.2, random_splits: true, network: none, network_epochs: 3,
    ease: true, stan: true, times: true, cross_domain: true, item_features: false}
  best_epochs:
    1: {V: 0, E: 0}
    2: {V: 0, E: 0}
    3: {V: 0, E: 0}
abxi:
  config: {batch_size: 128, lr: 0.002, averaging: 0.2, hidden_size: 128, dropout: 0.6,
    weight_decay: 3.0, warm_up: 30, start: popularity, clip: 5.0, targets: all, softmax: sampled,
    softmax_samples: 1024, fixed_shapes: false, item_features: false, id_dropout: 0.3,
    heads: 2, row_rank: 16, invariant_rank: 64, temperature: 0.75, joint: false}
  best_epochs:
    1: {V: 2.333, E: 3.667}
    2: {V: 2.667, E: 4}
    3: {V: 2.667, E: 5.333}
dagcn:
  config: {batch_size: 256, lr: 0.01, averaging: 0.2, hidden_size: 32, dropout: 0.2,
    weight_decay: 0.1, warm_up: 30, start: popularity, clip: 5.0, targets: all, softmax: sampled,
    softmax_samples: 1024, fixed_shapes: false, item_features: false, id_dropout: 0.3,
    members: 2, layers: 1}
  best_epochs:
    1: {V: 6.333, E: 5}
    2: {V: 6.667, E: 6.333}
    3: {V: 6, E: 7}
