# A lab's own machines, over SSH. Fill in the addresses, user and key. Then, from this folder:
#
#   ray up cluster-lab.yaml
#   harness sweep hvideo --cluster cluster-lab.yaml
#   ray down cluster-lab.yaml
#
# Each machine needs rsync, and Python 3.14 as python3.14, the same release on all.
cluster_name: crossrec-lab
auth_mode: token

provider:
  type: local
  head_ip: 192.0.2.1
  worker_ips: [192.0.2.2, 192.0.2.3]

# Ray copies this key to the head, which sets up the workers with it. Make one for the purpose.
auth:
  ssh_user: USER
  ssh_private_key: ~/.ssh/crossrec

# Only the project is copied to the nodes. A sweep sends its own code and data when it starts.
file_mounts:
  ~/crossrec-harness/harness: harness
  ~/crossrec-harness/lightning_models: lightning_models
  ~/crossrec-harness/search_spaces: search_spaces
  ~/crossrec-harness/pyproject.toml: pyproject.toml
  ~/crossrec-harness/constraints.txt: constraints.txt
  ~/crossrec-harness/README.md: README.md
rsync_exclude: [__pycache__]

setup_commands:
  - >-
    test -x ~/crossrec-venv/bin/python3.14 -a -x ~/crossrec-venv/bin/pip ||
    python3.14 -m venv --clear ~/crossrec-venv
  - cd ~/crossrec-harness && ~/crossrec-venv/bin/pip install --quiet -c constraints.txt -e .
  - grep -qs crossrec-venv ~/.bashrc || echo 'source ~/crossrec-venv/bin/activate' >> ~/.bashrc

# Each node takes the address that SSH reached it by, which is the one the autoscaler looks for.
# To leave others their share of a machine, put CUDA_VISIBLE_DEVICES=0,1 before `ray start`, or
# --num-cpus=8 after it.
head_start_ray_commands:
  - ray stop
  # Version 2 of Ray's autoscaler does not start the workers of a `local` provider.
  - >-
    RAY_enable_autoscaler_v2=0 ray start --head --port=6379 --dashboard-host=127.0.0.1
    --node-ip-address=$(echo $SSH_CONNECTION | cut -d' ' -f3)
    --autoscaling-config=~/ray_bootstrap_config.yaml --disable-usage-stats

worker_start_ray_commands:
  - ray stop
  - >-
    ray start --address=$RAY_HEAD_IP:6379
    --node-ip-address=$(echo $SSH_CONNECTION | cut -d' ' -f3) --disable-usage-stats
