mymodel:
  search:
    fade: {low: 0.2, high: 1.0}
    hidden_size: {low: 30, high: 180, step: 30}
    dropout: {low: 0.0, high: 0.8}
    lr: {low: 0.0003, high: 0.01, log: true}
