pop:
  about: The items with the most training events
  class: lightning_models.baselines.pop:Pop
  kind: baseline
  default_on: [next-item, ratings]
