PYTHON ?= python3
BIN := .venv/bin

.PHONY: hello test lint

hello: .venv/speaking  ## Speak a sentence in each language into hello.wav.
	$(BIN)/huamei say "你好，我是画眉。我哋一齊學廣東話啦。And I speak English, too." -o hello.wav
	@echo "Wrote hello.wav. The command is $(BIN)/huamei."

test: .venv/developing
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/developing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/speaking: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/developing: pyproject.toml Makefile | $(BIN)/pip
	$(BIN)/pip install --quiet torch==2.13.0 --editable ".[dev]"
	touch $@
