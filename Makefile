PYTHON ?= python3
VENV ?= .venv
INSTALLED := $(VENV)/.installed
DEVELOPING := $(VENV)/.developing
PIP_INSTALL = $(VENV)/bin/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: demo install test cluster-test wheel-test jars lint format docs bench constraints java

demo: java $(INSTALLED)
	@$(VENV)/bin/crawlrank demo
	@echo "\nFirst put crawlrank on your PATH: . $(VENV)/bin/activate"

install: $(INSTALLED)

test: java $(DEVELOPING)
	$(VENV)/bin/pytest -m "not cluster"

cluster-test: java jars $(DEVELOPING)
	$(VENV)/bin/pytest -m cluster

wheel-test: java
	PYTHON=$(PYTHON) tests/wheel.sh

# Maven follows this machine's mirror settings, which Spark does not. Without Maven, Spark fetches the jars itself.
GRAPHFRAMES := $(shell sed -n 's/^graphframes-py==//p' constraints.txt)
jars:
	@command -v mvn >/dev/null || exit 0; for name in graphframes graphframes-graphx; do \
	  mvn --batch-mode --quiet dependency:get -Dtransitive=false \
	    -Dartifact=io.graphframes:$$name-spark4_2.13:$(GRAPHFRAMES) || exit; done

lint: $(DEVELOPING)
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports

format: $(DEVELOPING)
	$(VENV)/bin/ruff check --fix-only .
	$(VENV)/bin/ruff format .

docs: $(INSTALLED)
	$(VENV)/bin/python docs/reference.py

# `make bench ONLY="pipeline ranking"` runs some of them.
bench: java $(DEVELOPING)
	$(VENV)/bin/python -m bench $(ONLY)

constraints: $(DEVELOPING)
	$(VENV)/bin/python -m pip freeze --exclude-editable > constraints.txt

java:
	@"$${JAVA_HOME:+$$JAVA_HOME/bin/}java" -version 2>&1 | grep -Eq 'version "(1[7-9]|[2-9][0-9])' || { \
	  echo 'Spark needs Java 17 or later: install it with `apt install openjdk-17-jre-headless` or `brew install openjdk@17`.' >&2; \
	  exit 2; }

$(INSTALLED): pyproject.toml constraints.txt
	@echo "Installing crawlrank in $(VENV). Spark is a large download, so the first time takes a few minutes."
	@test -x $(VENV)/bin/python || $(PYTHON) -m venv $(VENV)
	@$(PIP_INSTALL) --editable .
	@touch $@

$(DEVELOPING): $(INSTALLED)
	@$(PIP_INSTALL) --editable '.[dev]'
	@touch $@

include airflow/airflow.mk
