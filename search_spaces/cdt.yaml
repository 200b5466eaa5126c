cdt:
  about: CDT, a translation FM over source items weighted by user clusters
  class: lightning_models.cdt.model:CDT
  kind: paper
  default_on: [next-item, ratings]
  fixed: {sources: true, weighted: true, translations: true}
  search:
    factors: {low: 10, high: 100, step: 10}
    lr: {low: 0.002, high: 0.05, log: true}
    l2: {low: 0.0001, high: 0.3, log: true}
    source_positives: [true, false]
    source_clusters: [20, 40]
    target_clusters: [5, 10, 20]
    sparsity: {low: 0.001, high: 0.3, log: true}
    start: [popularity, uniform]
