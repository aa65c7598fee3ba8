# Prefer 3.14, which has a wheel of every library, but take a later Python. pyenv's shims obey .python-version even when
# 3.14 is not installed, so they are asked from outside the checkout, and for a version by name.
locate = $(shell cd / && $(1) -c 'import sys; print(sys.executable)' 2>/dev/null)
PYTHON_314 = $(call locate,PYENV_VERSION=3.14 python3.14)
PYTHON_315 = $(call locate,PYENV_VERSION=3.15 python3.15)
PYTHON ?= $(or $(PYTHON_314),$(PYTHON_315),$(call locate,python3),python3)
CHECK_VERSION := -c 'import sys; sys.exit(0 if sys.version_info >= (3, 14) else "onewell needs Python 3.14 or later")'
BIN := .venv/bin
VERSION_sam := aws-sam-cli==1.170.0
VERSION_ministack := ministack==1.5.33 aws-sam-translator==1.115.0
VERSION_awslambdaric := awslambdaric==4.2.3
# fakesnow cannot be imported beside version 5 of the connector.
VERSION_fakesnow := 'fakesnow[server]==0.12.1' snowflake-connector-python==4.8.1
VERSION_checkov := checkov==3.4.20
PIP_INSTALL := -m pip install --quiet --disable-pip-version-check
LOCK_LAYER := $(BIN)/uv pip compile --quiet --no-header --no-annotate --python-version 3.14 --python-platform linux \
	--constraint constraints.txt

export SAM_CLI_TELEMETRY := 0
export AWS_EC2_METADATA_DISABLED := true
export SNOWFLAKE_DISABLE_PLATFORM_DETECTION := true
# The order of sets is part of what a seed must fix.
test faults: export PYTHONHASHSEED := 0

.PHONY: install demo test format sam scan ministack faults browser check-install bench lock

install: .venv/installed

demo: install
	@$(BIN)/onewell demo

test: .venv/installed-dev .tools/fakesnow/installed
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest --numprocesses auto

format: .venv/installed-dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .
	$(BIN)/python -m tests.api.test_openapi

# Validates and builds the SAM application. Neither step calls AWS.
sam: export AWS_ACCESS_KEY_ID := dummy
sam: export AWS_SECRET_ACCESS_KEY := dummy
sam: export AWS_ENDPOINT_URL := http://127.0.0.1:9
sam: .tools/sam/installed
	.tools/sam/bin/sam validate --lint --region us-east-1
	.tools/sam/bin/sam build

# A policy scanner's view of the template. It downloads nothing.
scan: .tools/checkov/installed
	CKV_SKIP_PACKAGE_UPDATE_CHECK=true .tools/checkov/bin/checkov --config-file .checkov.yaml

# Deploys the build to an emulator on loopback, and runs each function under Lambda's runtime client. Needs python3.14.
ministack: sam .venv/installed-dev .tools/ministack/installed .tools/awslambdaric/installed
	$(BIN)/pytest tests/ministack

faults: .venv/installed-dev
	SCHEDULES=1000 $(BIN)/pytest --numprocesses auto tests/faults

# Needs chromium on the path.
browser: .venv/installed-dev
	$(BIN)/pytest tests/console/browser

# Installs a built wheel, and then the last commit by its git URL, outside the checkout, and runs the demo on each.
check-install:
	PYTHON='$(PYTHON)' sh tests/check_install.sh

# SIZES='10000 100000' leaves out the million, which adds about an hour to the 25 minutes. Needs python3.14 and chromium.
bench: sam .venv/installed-dev .tools/awslambdaric/installed
	$(BIN)/python $(PIP_INSTALL) --constraint constraints.txt --editable '.[bench]'
	set -e; for name in load rows grouping; do $(BIN)/python -m benchmarks.$$name $(SIZES); done
	set -e; for name in mapping cost starting features reading accuracy crowds deliveries console; do \
		$(BIN)/python -m benchmarks.$$name; done

lock: .venv/installed-dev
	$(BIN)/python $(PIP_INSTALL) uv
	$(BIN)/uv pip compile --quiet --no-header --no-annotate --upgrade --universal --python-version 3.14 \
		--all-extras pyproject.toml --output-file constraints.txt
	$(LOCK_LAYER) --group lambda > layers/core/CoreLayer.txt
	$(LOCK_LAYER) --group readers | grep -vxFf layers/core/CoreLayer.txt > layers/core/ReadersLayer.txt
	$(LOCK_LAYER) --group snowflake | grep -vxFf layers/core/CoreLayer.txt > layers/core/SnowflakeLayer.txt

.venv/installed: pyproject.toml constraints.txt
	@'$(PYTHON)' $(CHECK_VERSION)
	@$(BIN)/python $(CHECK_VERSION) 2>/dev/null || '$(PYTHON)' -m venv --clear .venv
	$(BIN)/python $(PIP_INSTALL) --constraint constraints.txt --editable .
	$(BIN)/python -m compileall -q layers/core/onewell
	@touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python $(PIP_INSTALL) --constraint constraints.txt --editable '.[dev]'
	@touch $@

# These tools need other versions of our libraries, so each has its own environment. Two of them run the built functions.
.tools/ministack/installed .tools/awslambdaric/installed: override PYTHON = $(or $(PYTHON_314),python3.14)
.tools/%/installed:
	'$(PYTHON)' -m venv .tools/$*
	.tools/$*/bin/python $(PIP_INSTALL) $(VERSION_$*)
	@touch $@
