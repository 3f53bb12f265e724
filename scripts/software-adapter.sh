#!/usr/bin/env bash
# Installs a Vulkan driver that runs on the CPU, into the user's cache, where only wgk looks for it.
# wgk uses it when there is no usable GPU. Debian 12's own lavapipe is too old for Dawn.
# With --swiftshader it does not try lavapipe first.
set -euo pipefail

scripts=$(cd "$(dirname "$0")" && pwd)
folder=${XDG_CACHE_HOME:-$HOME/.cache}/wgk/software-adapter
[[ -e $folder/icd.json ]] && exit 0
mkdir -p "$folder"
cd "$folder"

# lavapipe has f16 and subgroup matrices, so it can run every kernel.
install_lavapipe() {
    local tool
    tool=$(command -v micromamba mamba conda | head -n 1)
    [[ -n $tool ]] || return 1
    echo "Installing lavapipe from conda-forge into $folder"
    rm -rf lavapipe
    "$tool" create --yes --quiet --prefix "$folder/lavapipe" --override-channels \
        --channel conda-forge 'mesa-lavapipe>=26' || return 1
    library=$folder/lavapipe/lib/libvulkan_lvp.so
}

install_swiftshader() {
    echo "Installing SwiftShader, which has no f16, into $folder"
    apt-get -qq -o "APT::Sandbox::User=$(id -un)" download chromium-common
    dpkg-deb --fsys-tarfile chromium-common_*.deb |
        tar -x --strip-components=4 ./usr/lib/chromium/libvk_swiftshader.so
    rm chromium-common_*.deb
    library=$folder/libvk_swiftshader.so
}

if [[ ${1:-} == --swiftshader ]] || ! install_lavapipe; then
    if [[ $(. /etc/os-release && echo "$ID") == debian ]]; then
        install_swiftshader
    else
        # Ubuntu has no chromium package to take SwiftShader from, but keeps its lavapipe current.
        # The loader finds that by itself.
        exec "$scripts/apt-install.sh" mesa-vulkan-drivers
    fi
fi
cat >icd.json <<JSON
{"file_format_version": "1.0.0", "ICD": {"library_path": "$library", "api_version": "1.3.0"}}
JSON
