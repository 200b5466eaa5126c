- started: '2027-01-02T11:43:35+00:00'
  commit: 61ca40bcc44f3aae4118714305c2828d11ec58cf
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
