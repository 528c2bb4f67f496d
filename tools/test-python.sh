#!/usr/bin/env bash
# Checks all the Python, and tests this machine's wheel as a user has it: installed in a fresh environment, away from the checkout.
set -euxo pipefail
cd "$(dirname "$0")/.."
checkout=$PWD
bin=$(tools/conda.sh checks ruff=0.16 mypy=2.3 hatchling pip pytest scikit-learn=1.9 pandas polars onnx onnxruntime)/bin

"$bin/ruff" check tools python
"$bin/ruff" format --check tools python
"$bin/mypy" tools python/vkann python/build_hook.py

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
"$bin/python" -m venv --system-site-packages --without-pip env
export PATH=$scratch/env/bin:$PATH PYTHONDONTWRITEBYTECODE=1
python -m pip install --quiet --no-index --find-links "$checkout/build/wheels" vkann
python -m pytest -q "$checkout/python/tests" --wheels "$checkout/build/wheels"
python "$checkout/tools/check_onnx.py"
