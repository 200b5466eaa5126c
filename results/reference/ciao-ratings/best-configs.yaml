1/cbt:
  config: {feedback: implicit, user_clusters: 16, item_clusters: 16, iterations: 50,
    l2: 1.0, prior: 1.0, memberships: soft}
  best_epochs:
    1: {'1': 0}
    2: {'1': 0}
    3: {'1': 0}
1/cdcf:
  config: {batch_size: 1024, lr: 0.01270633890679663, averaging: 0.3, factors: 96,
    negatives: 5, start: popularity, l2: 0.12751607091764117}
  best_epochs:
    1: {'1': 1}
    2: {'1': 2}
    3: {'1': 6}
1/clfm:
  config: {feedback: implicit, user_clusters: 16, item_clusters: 16, iterations: 50,
    l2: 1.0, prior: 1.0, shared: 0.5}
  best_epochs:
    1: {'1': 0}
    2: {'1': 0}
    3: {'1': 0}
1/cml:
  config: {batch_size: 512, lr: 0.01, averaging: 0.3, factors: 96, negatives: 10,
    start: uniform, margin: 1.0}
  best_epochs:
    1: {'1': 8}
    2: {'1': 9}
    3: {'1': 6}
1/ease:
  config: {l2: 200.0, source_weight: 0.5, max_side: 16384}
  best_epochs:
    1: {'1': 0}
1/fm:
  config: {batch_size: 512, lr: 0.01, averaging: 0.3, factors: 32, negatives: 5, start: uniform,
    l2: 0.01}
  best_epochs:
    1: {'1': 3}
    2: {'1': 2}
    3: {'1': 4}
1/fnn:
  config: {batch_size: 512, lr: 0.0026534422535496463, averaging: 0.3, factors: 80,
    negatives: 5, start: uniform, l2: 0.0031629472375780373, width: 128, dropout: 0.26973330255531974,
    pretrain_epochs: 2, pretrain_lr: 0.01, layers: 3}
  best_epochs:
    1: {'1': 1}
    2: {'1': 3}
    3: {'1': 1}
1/ials:
  config: {factors: 192, items_per_factor: 64, alpha: 0.3, l2: 1.0, power: 1.0, rounds: 12,
    cross_domain: true}
  best_epochs:
    1: {'1': 0}
    2: {'1': 0}
    3: {'1': 0}
1/itemknn:
  config: {neighbours: 200, shrinkage: 20.0, decay: 0.8, cross_domain: false, itself: false}
  best_epochs:
    1: {'1': 0}
1/pop:
  config: {}
  best_epochs:
    1: {'1': 0}
1/sconet:
  config: {batch_size: 1024, lr: 0.0034490437970227435, averaging: 0.3, factors: 16,
    negatives: 4, start: popularity, l2: 0.017297690053368536, l1: 2.6494525039096655e-06}
  best_epochs:
    1: {'1': 1}
    2: {'1': 3}
    3: {'1': 2}
1/cdt:
  config: {batch_size: 2048, lr: 0.0028973911132839612, averaging: 0.3, factors: 30,
    negatives: 5, start: uniform, l2: 0.064082575741172, source_clusters: 20, target_clusters: 10,
    neighbours: 10, sparsity: 0.002921069673218977, source_positives: false, weighted: true,
    translations: true, sources: true}
  best_epochs:
    1: {'1': 15}
    2: {'1': 10}
    3: {'1': 11}
1/deepcdt:
  config: {batch_size: 2048, lr: 0.002, averaging: 0.3, factors: 30, negatives: 5,
    start: popularity, width: 64, dropout: 0.1, pretrain_epochs: 2, pretrain_lr: 0.015,
    l2: 0.01, source_clusters: 20, target_clusters: 10, neighbours: 10, sparsity: 0.01,
    source_positives: true, weighted: true, translations: true, sources: true, layers: 5}
  best_epochs:
    1: {'1': 4}
    2: {'1': 1}
    3: {'1': 2}
10/cbt:
  config: {feedback: implicit, user_clusters: 16, item_clusters: 16, iterations: 50,
    l2: 1.0, prior: 1.0, memberships: soft}
  best_epochs:
    1: {'10': 0}
    2: {'10': 0}
    3: {'10': 0}
10/cdcf:
  config: {batch_size: 1024, lr: 0.02, averaging: 0.3, factors: 32, negatives: 5,
    start: popularity, l2: 0.03}
  best_epochs:
    1: {'10': 9}
    2: {'10': 16}
    3: {'10': 12}
10/clfm:
  config: {feedback: ratings, user_clusters: 62, item_clusters: 21, iterations: 50,
    l2: 3.8018634289626028, prior: 1.6937925421055366, shared: 0.7574676376985467}
  best_epochs:
    1: {'10': 0}
    2: {'10': 0}
    3: {'10': 0}
10/cml:
  config: {batch_size: 512, lr: 0.01, averaging: 0.3, factors: 96, negatives: 10,
    start: uniform, margin: 1.0}
  best_epochs:
    1: {'10': 7}
    2: {'10': 6}
    3: {'10': 1}
10/ease:
  config: {l2: 200.0, source_weight: 0.5, max_side: 16384}
  best_epochs:
    1: {'10': 0}
10/fm:
  config: {batch_size: 512, lr: 0.01, averaging: 0.3, factors: 32, negatives: 5, start: uniform,
    l2: 0.01}
  best_epochs:
    1: {'10': 6}
    2: {'10': 7}
    3: {'10': 8}
10/fnn:
  config: {batch_size: 512, lr: 0.003, averaging: 0.3, factors: 32, negatives: 5,
    start: uniform, l2: 0.01, width: 64, dropout: 0.1, pretrain_epochs: 5, pretrain_lr: 0.01,
    layers: 3}
  best_epochs:
    1: {'10': 4}
    2: {'10': 8}
    3: {'10': 6}
10/ials:
  config: {factors: 229, items_per_factor: 64, alpha: 0.03450196011743416, l2: 326.49692559291157,
    power: 1.0, rounds: 12, cross_domain: true}
  best_epochs:
    1: {'10': 0}
    2: {'10': 0}
    3: {'10': 0}
10/itemknn:
  config: {neighbours: 336, shrinkage: 69.98272007751825, decay: 0.4030509339847168,
    cross_domain: false, itself: false}
  best_epochs:
    1: {'10': 0}
10/pop:
  config: {}
  best_epochs:
    1: {'10': 0}
10/sconet:
  config: {batch_size: 1024, lr: 0.01, averaging: 0.3, factors: 32, negatives: 4,
    start: popularity, l2: 0.01, l1: 1.0e-05}
  best_epochs:
    1: {'10': 2}
    2: {'10': 1}
    3: {'10': 7}
10/cdt:
  config: {batch_size: 2048, lr: 0.0074153999363854705, averaging: 0.3, factors: 70,
    negatives: 5, start: popularity, l2: 0.16008128793497722, source_clusters: 20,
    target_clusters: 10, neighbours: 10, sparsity: 0.008939924512254982, source_positives: true,
    weighted: true, translations: true, sources: true}
  best_epochs:
    1: {'10': 3}
    2: {'10': 1}
    3: {'10': 1}
10/deepcdt:
  config: {batch_size: 2048, lr: 0.002, averaging: 0.3, factors: 30, negatives: 5,
    start: popularity, width: 64, dropout: 0.1, pretrain_epochs: 2, pretrain_lr: 0.015,
    l2: 0.01, source_clusters: 20, target_clusters: 10, neighbours: 10, sparsity: 0.01,
    source_positives: true, weighted: true, translations: true, sources: true, layers: 5}
  best_epochs:
    1: {'10': 4}
    2: {'10': 1}
    3: {'10': 3}
