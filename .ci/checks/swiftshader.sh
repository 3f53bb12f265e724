#!/usr/bin/env bash
# The tests again, as on a machine with neither a GPU nor conda.
set -euo pipefail

export XDG_CACHE_HOME=$PWD/build/swiftshader WGK_ADAPTER=swiftshader
scripts/software-adapter.sh --swiftshader
ctest --preset default --parallel 2
build/venv/bin/python -m pytest --ignore tests/runtime/test_adapters.py
