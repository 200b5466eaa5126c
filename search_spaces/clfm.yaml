clfm:
  about: Tri-factorisation whose core has a shared and a per-domain block
  class: lightning_models.baselines.clfm:CLFM
  kind: baseline
  default_on: [ratings]
  paper: {l2: 0, prior: 0, feedback: ratings}
  search:
    feedback: [implicit, ratings]
    user_clusters: {low: 2, high: 64, log: true}
    item_clusters: {low: 2, high: 64, log: true}
    l2: {low: 0.03, high: 10.0, log: true}
    prior: {low: 0.03, high: 10.0, log: true}
    shared: {low: 0.1, high: 0.9}
