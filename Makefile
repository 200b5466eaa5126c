# Ray has no build for a later one yet.
PYTHON ?= python3.14
SLOW ?= slow
BIN := .venv/bin

.PHONY: setup demo gpu-report lint test test-slow test-cluster

setup: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info[:2] != (3, 14))' || \
		{ echo 'Python 3.14 is needed: install it, or name it with make PYTHON=...'; exit 1; }
	test -x $(BIN)/python3.14 -a -x $(BIN)/pip || $(PYTHON) -m venv --clear .venv
	$(BIN)/pip install --quiet -c constraints.txt -e '.[dev]'
	touch $@

demo: setup
	$(BIN)/harness sweep demo --address local --out results/make-demo \
		--models pop,history,ngram,gru4rec,psjnet1,psjnet2 --trials 3 --seeds 3 --max-epochs 4

gpu-report: setup
	$(BIN)/python benchmarks/gpu_report.py

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test: setup
	OMP_NUM_THREADS=1 $(BIN)/pytest -m 'not slow' -n auto --maxprocesses 4 --dist loadgroup --no-loadscope-reorder

# These start and kill whole Ray clusters, so they get a network and process table of their own.
test-slow: setup
	OMP_NUM_THREADS=1 tests/isolated $(BIN)/pytest -m '$(SLOW)'

# Launches cluster-lab.yaml for real, on three sshd of its own. Needs root, sshd and rsync.
test-cluster: setup
	tests/isolated $(BIN)/pytest tests/cluster/test_ssh_cluster.py
