itemknn:
  about: Items that share training sequences with the history's
  class: lightning_models.baselines.itemknn:ItemKNN
  kind: baseline
  default_on: [next-item, ratings]
  paper: {decay: 0}
  search:
    neighbours: {low: 20, high: 1000, log: true}
    shrinkage: {low: 0.3, high: 500.0, log: true}
    decay: {low: 0.0, high: 1.0}
    cross_domain: [false, true]
    itself: [false, true]
