#!/usr/bin/env bash
# The runtime and the front ends again, as on a machine with neither a GPU nor conda. SwiftShader
# compiles slowly, and `make test` has run the cases of each op on it.
set -euo pipefail

export XDG_CACHE_HOME=$PWD/build/swiftshader WGK_ADAPTER=swiftshader
scripts/software-adapter.sh --swiftshader
ctest --preset default --parallel 2 --exclude-regex 'RandomOps|LanguageOps'
build/venv/bin/python -m pytest --numprocesses 2 tests/{cli,python} tests/models/test_{model,ort_runs}.py
