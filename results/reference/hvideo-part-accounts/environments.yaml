- started: '2027-01-02T03:54:23+00:00'
  commit: 6b3d801e9f36a6ce3c461a2c625ae830ed274e97
  versions:
    python: 3.11.7
    crossrec-harness: 0.1.0
    torch: 2.13.0+cpu
    pytorch-lightning: 2.6.6
    ray: 2.61.0
    optuna: 5.1.0
    numpy: 2.4.6
    pandas: 3.1.2
  hardware: 2 CPU and 0 GPU on 1 node (Linux x86_64)
  resources: 1 x (1 CPU, 0 GPU)
- started: '2027-01-02T04:39:39+00:00'
  commit: 6b3d801e9f36a6ce3c461a2c625ae830ed274e97
  versions:
    python: 3.11.7
    crossrec-harness: 0.1.0
    torch: 2.13.0+cpu
    pytorch-lightning: 2.6.6
    ray: 2.61.0
    optuna: 5.1.0
    numpy: 2.4.6
    pandas: 3.1.2
  hardware: 2 CPU and 0 GPU on 1 node (Linux x86_64)
  resources: 1 x (1 CPU, 0 GPU)
- started: '2027-01-02T05:09:06+00:00'
  commit: 6b3d801e9f36a6ce3c461a2c625ae830ed274e97
  versions:
    python: 3.11.7
    crossrec-harness: 0.1.0
    torch: 2.13.0+cpu
    pytorch-lightning: 2.6.6
    ray: 2.61.0
    optuna: 5.1.0
    numpy: 2.4.6
    pandas: 3.1.2
  hardware: 2 CPU and 0 GPU on 1 node (Linux x86_64)
  resources: 1 x (1 CPU, 0 GPU)
- started: '2027-01-02T06:22:39+00:00'
  commit: 6b3d801e9f36a6ce3c461a2c625ae830ed274e97
  versions:
    python: 3.11.7
    crossrec-harness: 0.1.0
    torch: 2.13.0+cpu
    pytorch-lightning: 2.6.6
    ray: 2.61.0
    optuna: 5.1.0
    numpy: 2.4.6
    pandas: 3.1.2
  hardware: 2 CPU and 0 GPU on 1 node (Linux x86_64)
  resources: 1 x (1 CPU, 0 GPU)
