#!/usr/bin/env bash
# Unpacks folders of third_party/ from Debian's chromium source package into the current folder.
# That package holds a current Dawn and all that it needs, and Debian has no other of Dawn.
#
# Usage: chromium-source.sh FOLDER...
set -euo pipefail

echo "Downloading Debian's chromium source (about 700 MB)"
# Private source lists leave the system's apt set-up alone.
mkdir -p sources lists/partial
apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Origin: Debian' \
    'Identifier: Packages' | sort -u >sources/debian.list
apt=(apt-get -o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$PWD/sources"
    -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD/lists" -o "APT::Sandbox::User=$(id -un)")
"${apt[@]}" -qq update
"${apt[@]}" source --download-only chromium

archive=$(echo chromium_*.orig.tar.xz)
echo "Unpacking $archive"
tar -xf "$archive" --use-compress-program 'xz --threads=0' --strip-components=2 \
    --wildcards --no-wildcards-match-slash "${@/#/*/third_party/}"
rm chromium_*
