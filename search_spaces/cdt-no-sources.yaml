cdt-no-sources:
  about: CDT on the target domain alone
  class: lightning_models.cdt.model:CDT
  kind: ablation
  ablation_of: [cdt]
  default_on: []
  fixed: {sources: false, translations: true}
  search:
    factors: {low: 10, high: 100, step: 10}
    lr: {low: 0.002, high: 0.05, log: true}
    l2: {low: 0.0001, high: 0.3, log: true}
    start: [popularity, uniform]
