ranker:
  config: {candidates: 100, cases: 100000, folds: 10, trees: 600, leaves: 63, lr: 0.05,
    l2: 3.0, feature_share: 0.2, random_splits: true, network: none, network_epochs: 3,
    ease: true, stan: true, times: true, cross_domain: true, item_features: false}
  best_epochs:
    1: {V: 0, E: 0}
    2: {V: 0, E: 0}
    3: {V: 0, E: 0}
    4: {V: 0, E: 0}
    5: {V: 0, E: 0}
ranker@cross_domain=false:
  config: {candidates: 100, cases: 100000, folds: 10, trees: 600, leaves: 63, lr: 0.05,
    l2: 3.0, feature_share: 0.2, random_splits: true, network: none, network_epochs: 3,
    ease: true, stan: true, times: true, cross_domain: false, item_features: false}
  best_epochs:
    1: {V: 0, E: 0}
    2: {V: 0, E: 0}
    3: {V: 0, E: 0}
    4: {V: 0, E: 0}
    5: {V: 0, E: 0}
