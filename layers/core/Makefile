# Run by `sam build`. It fetches Linux wheels for Lambda's Python, so any machine can build it, without Docker.
build-CoreLayer:
	python3 -m pip install --quiet --no-compile --no-deps --only-binary :all: \
		--python-version 3.13 --ignore-requires-python \
		--platform manylinux_2_28_x86_64 --platform manylinux2014_x86_64 \
		--target "$(ARTIFACTS_DIR)/python" --requirement requirements.txt
	cp -R onewell "$(ARTIFACTS_DIR)/python/"
	rm -rf "$(ARTIFACTS_DIR)/python/onewell/cli" "$(ARTIFACTS_DIR)/python/bin"
	find "$(ARTIFACTS_DIR)" -name __pycache__ -prune -exec rm -rf {} +
	@# Bytecode halves a cold start, but only Python 3.13 can make it.
	if python3.13 -V >/dev/null 2>&1; then \
		python3.13 -m compileall -q --invalidation-mode unchecked-hash "$(ARTIFACTS_DIR)/python"; fi
