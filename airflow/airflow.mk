# Airflow has an environment of its own: its Spark provider installs pyspark-client, which would overwrite pyspark.
AIRFLOW_VENV ?= build/airflow-venv

.PHONY: airflow-test

airflow-test: java $(DEVELOPING) $(AIRFLOW_VENV)/.installed
	AIRFLOW_VENV=$(abspath $(AIRFLOW_VENV)) $(VENV)/bin/pytest airflow/test_dag.py

$(AIRFLOW_VENV)/.installed: airflow/requirements.txt
	@test -x $(AIRFLOW_VENV)/bin/python || $(PYTHON) -m venv $(AIRFLOW_VENV)
	$(AIRFLOW_VENV)/bin/python -m pip install --quiet --disable-pip-version-check --no-deps --requirement $<
	@touch $@
