# uv lives in an environment of its own when the machine has none.
UV := $(shell command -v uv 2>/dev/null || echo .tools/bin/uv)

.PHONY: demo test test-encoder lint

demo: $(UV)
	$(UV) run --no-dev pseudoalign demo

test: $(UV)
	$(UV) run pytest -n 2 --dist loadscope

# In an environment of its own, since it needs torch.
test-encoder: $(UV)
	UV_PROJECT_ENVIRONMENT=.venv-encoder $(UV) run --extra encoder pytest tests/pseudoalign/align/test_encoder.py

lint: $(UV)
	$(UV) run ruff check .
	$(UV) run ruff format --check .
	$(UV) run mypy

# From / so that pyenv, if present, does not look for the version in .python-version.
.tools/bin/uv:
	cd / && python3 -m venv "$(CURDIR)/.tools"
	.tools/bin/python -m pip install --quiet "uv>=0.14,<1"
