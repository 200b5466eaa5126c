# An autoscaling AWS cluster. From this folder, with AWS credentials set up:
#
#   ray up cluster.yaml
#   harness doctor
#   harness sweep hvideo
#   ray down cluster.yaml     # The head bills until you do this.
#
# This file passes Ray's validation but has not been launched: see docs/clusters.md.
cluster_name: crossrec
auth_mode: token
max_workers: 8
upscaling_speed: 8
idle_timeout_minutes: 5

# Ray's default security group admits SSH from outside, and nothing else.
provider:
  type: aws
  region: us-west-2
  cache_stopped_nodes: false # So that `ray down` leaves no disks to pay for.

auth:
  ssh_user: ubuntu

head_node_type: head
available_node_types:
  head:
    # Of its four cores, two run the counting models and two are left to the driver and Ray.
    resources: {CPU: 2}
    node_config:
      InstanceType: m6i.xlarge
      # Ray's default image is Ubuntu 18.04, which is too old for torch.
      ImageId: &image resolve:ssm:/aws/service/deeplearning/ami/x86_64/base-oss-nvidia-driver-gpu-ubuntu-24.04/latest/ami-id
      BlockDeviceMappings: &disk
        - DeviceName: /dev/sda1
          Ebs: {VolumeSize: 150, VolumeType: gp3}
  gpu:
    min_workers: 0
    max_workers: 8 # They need a quota of 32 vCPUs.
    resources: {CPU: 4, GPU: 1}
    node_config:
      InstanceType: g5.xlarge
      InstanceMarketOptions: {MarketType: spot} # Without this line, they are on-demand.
      ImageId: *image
      BlockDeviceMappings: *disk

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
  # A new machine's own updates may hold apt's locks for a while. Ubuntu 24.04 has no Python 3.14 of
  # its own, and Triton compiles against Python's headers.
  - >-
    for attempt in $(seq 30); do
    sudo add-apt-repository -y ppa:deadsnakes/ppa &&
    sudo apt-get install -y -qq gcc python3.14-dev python3.14-venv && break; sleep 10; done
  - >-
    test -x ~/crossrec-venv/bin/python3.14 -a -x ~/crossrec-venv/bin/pip ||
    python3.14 -m venv --clear ~/crossrec-venv
  - cd ~/crossrec-harness && ~/crossrec-venv/bin/pip install --quiet -c constraints.txt -e .
  - grep -qs crossrec-venv ~/.bashrc || echo 'source ~/crossrec-venv/bin/activate' >> ~/.bashrc

# The role that Ray gives the head may not read SSM, so workers are given the head's own image.
# `ray up --no-restart` runs only the set-up commands, and `--restart-only` only the start commands.
head_setup_commands:
  - &share_image >-
    image=$(ec2metadata --ami-id) &&
    sed -i -E "s|resolve:ssm:/[[:alnum:]_/.-]+|$image|g" ~/ray_bootstrap_config.yaml

# The image puts its own CUDA and cuDNN on LD_LIBRARY_PATH, where they clash with torch's.
head_start_ray_commands:
  - ray stop
  - *share_image
  - >-
    unset LD_LIBRARY_PATH; ulimit -n 65536; ray start --head --port=6379 --dashboard-host=127.0.0.1
    --autoscaling-config=~/ray_bootstrap_config.yaml --disable-usage-stats

worker_start_ray_commands:
  - ray stop
  - >-
    unset LD_LIBRARY_PATH; ulimit -n 65536;
    ray start --address=$RAY_HEAD_IP:6379 --disable-usage-stats
