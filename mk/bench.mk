# The benchmarks: docs/performance.md describes them and these variables.

.PHONY: bench

# Passed through the environment, so that quotes in them survive.
export LIFECYCLE LIFECYCLE_PYTHON_ENV

BENCH_FLAGS = $(if $(QUICK),--quick) $(if $(UPDATE),--update)

# The standalone binary is for the row that runs without the switch.
bench: collection bin/ec2_asg_facts build/fakeaws venv venv-full ## Time the modules beside the Python ones, and rewrite docs/performance.md (ROW= runs some rows)
	@.venv/bin/python -m tests.bench --lifecycle "$$LIFECYCLE" --python-env "$$LIFECYCLE_PYTHON_ENV" $(BENCH_FLAGS) $(ROW)
