deepcdt:
  about: DeepCDT, five hidden layers over CDT's features
  class: lightning_models.cdt.deep:DeepCDT
  kind: paper
  default_on: [next-item, ratings]
  fixed: {sources: true, weighted: true, translations: true}
  paper: {batch_size: 512, lr: 0.0001, layers: 5, pretrain_epochs: 5, pretrain_lr: 0.003}
  search:
    factors: {low: 10, high: 100, step: 10}
    l2: {low: 0.0001, high: 0.3, log: true}
    width: [32, 64, 128]
    dropout: {low: 0.0, high: 0.5}
    pretrain_epochs: {low: 1, high: 10, log: true}
    lr: {low: 0.0003, high: 0.01, log: true}
    source_positives: [true, false]
    source_clusters: [20, 40]
    target_clusters: [5, 10, 20]
    sparsity: {low: 0.001, high: 0.3, log: true}
    start: [popularity, uniform]
