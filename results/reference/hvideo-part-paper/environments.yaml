- started: '2027-01-07T18:09:26+00:00'
  commit: bd728b41812722ee3537de1bcacdf296f547cd43
  versions:
    python: 3.14.8
    crossrec-harness: 0.2.0
    torch: 2.16.0
    pytorch-lightning: 2.6.6
    ray: 2.61.0
    optuna: 5.1.0
    numpy: 2.5.5
    pandas: 3.1.2
    lightgbm: 4.7.0
  hardware: 2 CPU and 0 GPU on 1 node (Linux x86_64)
  resources: 1 x (1 CPU, 0 GPU)
