- started: '2027-01-04T23:06:16+00:00'
  commit: f90708d9ca60c070ce35645ce10ee8d1b13aa7ed
  versions:
    python: 3.11.7
    crossrec-harness: 0.2.0
    torch: 2.13.0+cpu
    pytorch-lightning: 2.6.6
    ray: 2.61.0
    optuna: 5.1.0
    numpy: 2.4.6
    pandas: 3.1.2
    lightgbm: 4.7.0
  hardware: 2 CPU and 0 GPU on 1 node (Linux x86_64)
  resources: 1 x (1 CPU, 0 GPU)
