# Run by `sam build`. It fetches Linux wheels for Lambda's Python, so any machine can build it, without Docker.
TARGET := $(ARTIFACTS_DIR)/python
# SAM builds outside the checkout, where pyenv does not see .python-version.
LAMBDA_PYTHON := PYENV_VERSION=3.14 python3.14

# botocore lists every service that it has a model of whenever a function starts, so the layer keeps only these.
SERVICES := dynamodb s3 secretsmanager sns sqs sts

define install
	python3 -m pip install --quiet --no-compile --no-deps --only-binary :all: \
		--python-version 3.14 --ignore-requires-python \
		--platform manylinux_2_28_x86_64 --platform manylinux2014_x86_64 \
		--target "$(TARGET)" --requirement $(@:build-%=%).txt
	rm -rf "$(TARGET)/bin"
endef

# Bytecode halves a cold start, but only Python 3.14 can make it.
define compile
	find "$(TARGET)" -name __pycache__ -prune -exec rm -rf {} +
	if $(LAMBDA_PYTHON) -V >/dev/null 2>&1; then $(LAMBDA_PYTHON) -m compileall -q --invalidation-mode unchecked-hash "$(TARGET)"; fi
endef

build-CoreLayer:
	$(install)
	cp -R onewell "$(TARGET)/"
	rm -rf "$(TARGET)/onewell/cli"
	find "$(TARGET)/botocore/data" -mindepth 1 -maxdepth 1 -type d $(SERVICES:%=! -name %) -exec rm -rf {} +
	$(compile)

build-ReadersLayer build-SnowflakeLayer:
	$(install)
	$(compile)
