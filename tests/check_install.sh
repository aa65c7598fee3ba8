#!/bin/sh
# The installed package must work with nothing of the checkout beside it.
set -eu
checkout=$(pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset ONEWELL_DATA ONEWELL_URL

"$PYTHON" -m venv venv
venv/bin/pip wheel --quiet --no-deps --wheel-dir wheel "$checkout"
for package in "$(ls "$scratch"/wheel/*.whl)" "git+file://$checkout"; do
    venv/bin/pip install --quiet --constraint "$checkout/constraints.txt" "$package"
    venv/bin/onewell demo 2>/dev/null | grep "became 200 golden wells"
    venv/bin/pip uninstall --quiet --yes onewell
    rm -rf .onewell-demo
done
