#!/usr/bin/env bash
# Installs what building, running and testing wgk need on Debian, or on a system with its
# packages such as Ubuntu. CMake then sees to Dawn.
set -euo pipefail
cd "$(dirname "$0")"

if [[ ! -e /etc/debian_version ]]; then
    echo "This is neither Debian nor Ubuntu: install the dependencies that docs/cpp.md lists yourself."
    exit 0
fi

packages=(
    g++ cmake ninja-build ca-certificates
    libfmt-dev nlohmann-json3-dev libcli11-dev libprotozero-dev libssl-dev libcurl4-openssl-dev libvulkan1
    libgtest-dev libgmock-dev librapidcheck-dev python3-venv python3-dev
    clang-19 clang-tools-19 python3-jinja2 xz-utils git # for building Dawn
)
# Debian's npm conflicts with a Node.js from elsewhere. It runs the template language's oracle.
command -v npm >/dev/null || packages+=(npm)
command -v mvn >/dev/null || packages+=(maven) # It fetches ONNX Runtime's headers.
./apt-install.sh "${packages[@]}"
./software-adapter.sh
