cbt:
  about: Codebook transfer from the source domains' co-clusters
  class: lightning_models.baselines.cbt:CBT
  kind: baseline
  default_on: [ratings]
  paper: {l2: 0, prior: 0, feedback: ratings, memberships: hard}
  search:
    memberships: [soft, hard]
    feedback: [implicit, ratings]
    user_clusters: {low: 2, high: 64, log: true}
    item_clusters: {low: 2, high: 64, log: true}
    l2: {low: 0.03, high: 10.0, log: true}
    prior: {low: 0.03, high: 10.0, log: true}
