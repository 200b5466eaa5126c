- started: '2027-01-06T06:12:50+00:00'
  commit: 4639da92515311442a59137b74c25ba4687e9117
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
