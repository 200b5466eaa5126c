psjnet-plus:
  config: {batch_size: 64, lr: 0.002, hidden_size: 90, dropout: 0.35, clip: 5.0, targets: all,
    softmax: sampled, softmax_samples: 1024, roles: 4, cross_domain: true, variant: 1,
    split: false, join: true, loss: cross-entropy, negatives: 2048, sample_power: 0.25,
    score_penalty: 0.5, repeat: true, adaptive: true, encoder: attention, layers: 2,
    heads: 2, tied: true}
  best_epochs:
    1: {food: 5, kitchen: 6}
    2: {food: 6, kitchen: 6}
sasrec-repeat:
  config: {batch_size: 64, lr: 0.002, hidden_size: 90, dropout: 0.35, clip: 5.0, targets: all,
    softmax: sampled, softmax_samples: 1024, layers: 2, heads: 2, mixed: false}
  best_epochs:
    1: {food: 6, kitchen: 4}
    2: {food: 5, kitchen: 3}
sasrec:
  config: {batch_size: 64, lr: 0.002, hidden_size: 90, dropout: 0.35, clip: 5.0, targets: all,
    softmax: sampled, softmax_samples: 1024, layers: 2, heads: 2, mixed: false}
  best_epochs:
    1: {food: 5, kitchen: 3}
    2: {food: 6, kitchen: 6}
gru4rec-repeat:
  config: {batch_size: 64, lr: 0.004, hidden_size: 90, dropout: 0.35, clip: 5.0, targets: all,
    softmax: sampled, softmax_samples: 1024, loss: cross-entropy, negatives: 2048,
    sample_power: 0.25, score_penalty: 0.5}
  best_epochs:
    1: {food: 4, kitchen: 3}
    2: {food: 6, kitchen: 2}
gru4rec:
  config: {batch_size: 64, lr: 0.008, hidden_size: 90, dropout: 0.35, clip: 5.0, targets: all,
    softmax: sampled, softmax_samples: 1024, loss: cross-entropy, negatives: 2048,
    sample_power: 0.25, score_penalty: 0.5}
  best_epochs:
    1: {food: 5, kitchen: 6}
    2: {food: 3, kitchen: 2}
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
