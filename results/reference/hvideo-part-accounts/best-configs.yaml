pop:
  config: {}
  best_epochs:
    1: {V: 0, E: 0}
history:
  config: {skip_last: true}
  best_epochs:
    1: {V: 0, E: 0}
ngram:
  config: {context: 3}
  best_epochs:
    1: {V: 0, E: 0}
itemknn:
  config: {neighbours: 28, shrinkage: 19.35893859354858, decay: 0.02789118142294922,
    cross_domain: false, itself: false}
  best_epochs:
    1: {V: 0, E: 0}
gru4rec:
  config: {batch_size: 64, lr: 0.008, hidden_size: 90, dropout: 0.35, clip: 5.0, targets: all,
    softmax: sampled, softmax_samples: 1024, loss: cross-entropy, negatives: 2048,
    sample_power: 0.25, score_penalty: 0.5}
  best_epochs:
    1: {V: 5, E: 5}
    2: {V: 5, E: 5}
    3: {V: 5, E: 4}
sasrec:
  config: {batch_size: 64, lr: 0.002, hidden_size: 90, dropout: 0.35, clip: 5.0, targets: all,
    softmax: sampled, softmax_samples: 1024, layers: 2, heads: 2, mixed: false}
  best_epochs:
    1: {V: 5, E: 5}
    2: {V: 5, E: 4}
    3: {V: 4, E: 5}
gru4rec-repeat:
  config: {batch_size: 64, lr: 0.004, hidden_size: 90, dropout: 0.35, clip: 5.0, targets: all,
    softmax: sampled, softmax_samples: 1024, loss: cross-entropy, negatives: 2048,
    sample_power: 0.25, score_penalty: 0.5}
  best_epochs:
    1: {V: 2, E: 5}
    2: {V: 2, E: 4}
    3: {V: 3, E: 4}
sasrec-repeat:
  config: {batch_size: 64, lr: 0.002, hidden_size: 90, dropout: 0.35, clip: 5.0, targets: all,
    softmax: sampled, softmax_samples: 1024, layers: 2, heads: 2, mixed: false}
  best_epochs:
    1: {V: 2, E: 5}
    2: {V: 2, E: 4}
    3: {V: 4, E: 3}
psjnet1:
  config: {batch_size: 64, lr: 0.008, hidden_size: 90, dropout: 0.35, clip: 5.0, targets: all,
    softmax: sampled, softmax_samples: 1024, roles: 4, cross_domain: true, variant: 1,
    split: true, join: true}
  best_epochs:
    1: {V: 5, E: 5}
    2: {V: 5, E: 5}
    3: {V: 4, E: 4}
psjnet2:
  config: {batch_size: 64, lr: 0.008, hidden_size: 90, dropout: 0.35, clip: 5.0, targets: all,
    softmax: sampled, softmax_samples: 1024, roles: 4, cross_domain: true, variant: 2,
    split: true, join: true}
  best_epochs:
    1: {V: 4, E: 4}
    2: {V: 5, E: 5}
    3: {V: 4, E: 4}
psjnet-plus:
  config: {batch_size: 64, lr: 0.002, hidden_size: 90, dropout: 0.35, clip: 5.0, targets: all,
    softmax: sampled, softmax_samples: 1024, roles: 4, cross_domain: true, variant: 1,
    split: false, join: true, loss: cross-entropy, negatives: 2048, sample_power: 0.25,
    score_penalty: 0.5, repeat: true, adaptive: true, encoder: attention, layers: 2,
    heads: 2, tied: true}
  best_epochs:
    1: {V: 5, E: 3}
    2: {V: 3, E: 5}
    3: {V: 3, E: 5}
psjnet-no-psj:
  config: {batch_size: 64, lr: 0.008, hidden_size: 90, dropout: 0.35, clip: 5.0, targets: all,
    softmax: sampled, softmax_samples: 1024, roles: 4, cross_domain: false, variant: 2,
    split: true, join: true}
  best_epochs:
    1: {V: 5, E: 5}
    2: {V: 5, E: 5}
    3: {V: 5, E: 4}
psjnet1-no-sj:
  config: {batch_size: 64, lr: 0.008, hidden_size: 90, dropout: 0.35, clip: 5.0, targets: all,
    softmax: sampled, softmax_samples: 1024, roles: 4, cross_domain: true, variant: 1,
    split: false, join: true}
  best_epochs:
    1: {V: 5, E: 5}
    2: {V: 5, E: 5}
    3: {V: 3, E: 4}
psjnet2-no-j:
  config: {batch_size: 64, lr: 0.008, hidden_size: 90, dropout: 0.35, clip: 5.0, targets: all,
    softmax: sampled, softmax_samples: 1024, roles: 4, cross_domain: true, variant: 2,
    split: true, join: false}
  best_epochs:
    1: {V: 5, E: 3}
    2: {V: 4, E: 3}
    3: {V: 3, E: 5}
psjnet2-no-s:
  config: {batch_size: 64, lr: 0.008, hidden_size: 90, dropout: 0.35, clip: 5.0, targets: all,
    softmax: sampled, softmax_samples: 1024, roles: 4, cross_domain: true, variant: 2,
    split: false, join: true}
  best_epochs:
    1: {V: 5, E: 5}
    2: {V: 4, E: 5}
    3: {V: 4, E: 3}
psjnet1@roles=1:
  config: {batch_size: 64, lr: 0.008, hidden_size: 90, dropout: 0.35, clip: 5.0, targets: all,
    softmax: sampled, softmax_samples: 1024, roles: 1, cross_domain: true, variant: 1,
    split: true, join: true}
  best_epochs:
    1: {V: 5, E: 3}
    2: {V: 4, E: 5}
    3: {V: 3, E: 5}
psjnet1@roles=2:
  config: {batch_size: 64, lr: 0.008, hidden_size: 90, dropout: 0.35, clip: 5.0, targets: all,
    softmax: sampled, softmax_samples: 1024, roles: 2, cross_domain: true, variant: 1,
    split: true, join: true}
  best_epochs:
    1: {V: 4, E: 5}
    2: {V: 5, E: 4}
    3: {V: 5, E: 5}
psjnet1@roles=3:
  config: {batch_size: 64, lr: 0.008, hidden_size: 90, dropout: 0.35, clip: 5.0, targets: all,
    softmax: sampled, softmax_samples: 1024, roles: 3, cross_domain: true, variant: 1,
    split: true, join: true}
  best_epochs:
    1: {V: 5, E: 5}
    2: {V: 5, E: 3}
    3: {V: 4, E: 5}
psjnet1@roles=5:
  config: {batch_size: 64, lr: 0.008, hidden_size: 90, dropout: 0.35, clip: 5.0, targets: all,
    softmax: sampled, softmax_samples: 1024, roles: 5, cross_domain: true, variant: 1,
    split: true, join: true}
  best_epochs:
    1: {V: 5, E: 5}
    2: {V: 4, E: 3}
    3: {V: 5, E: 5}
