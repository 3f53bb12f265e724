#!/usr/bin/env bash
# Builds the wheel, and runs the Python tests on it in a clean environment outside the checkout.
set -euo pipefail
source "$(dirname "$0")/../../tests/install/common.sh"

cd "$work"
python3 -m venv venv
# With CMake's default compiler and a folder beside build/, the commands are ones that ccache has.
CXX=${CXX:-c++} venv/bin/pip wheel --quiet --no-deps "$root" \
    "--config-settings=build-dir=$root/build-wheel"
rm -r "$root/build-wheel"
venv/bin/pip install --quiet wgk-*.whl

package=$(venv/bin/python -c 'import wgk; print(wgk.__path__[0])')
check_self_contained "$package"
test -s "$package"-*.dist-info/licenses/licenses/dawn.txt
venv/bin/wgk test ai.onnx.RotaryEmbedding

venv/bin/pip install --quiet "$(echo wgk-*.whl)[onnxruntime]" pytest mypy
venv/bin/python -c 'import wgk; wgk.ort.session_options()'
mkdir tests
cp -r "$root/tests/python" "$root/tests/conftest.py" tests
cp -r "$root/examples" "$root/docs" "$root/README.md" .
venv/bin/python -m pytest -q -rs tests
venv/bin/mypy --strict examples/residual_block.py
