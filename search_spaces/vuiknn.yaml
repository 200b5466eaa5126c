vuiknn:
  about: User-KNN over the members that an account's times of day suggest
  class: lightning_models.baselines.vuiknn:VUIKNN
  kind: baseline
  search:
    periods: [2, 3, 4, 6, 8, 12, 24]
    merge_from: {low: 0.02, high: 0.9, log: true}
    neighbours: {low: 5, high: 1000, log: true}
