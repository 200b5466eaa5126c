cml:
  about: Collaborative metric learning on the target domain
  class: lightning_models.baselines.cml:CML
  kind: baseline
  default_on: [ratings]
  search:
    factors: {low: 16, high: 128, step: 16}
    lr: {low: 0.001, high: 0.03, log: true}
    margin: {low: 0.1, high: 2.0}
    start: [popularity, uniform]
