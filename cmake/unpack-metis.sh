#!/usr/bin/env bash
# Unpacks Debian's METIS under FOLDER/usr. Installing libmetis-dev would remove OPM's packages, which
# depend on Scotch's stand-in for it.
set -euo pipefail
[[ ! -e $1/usr/include/metis.h ]] || exit 0
mkdir -p "$1"
cd "$1"
apt-get -qq -o "APT::Sandbox::User=$(id -un)" download libmetis5 libmetis-dev
for package in libmetis5_*.deb libmetis-dev_*.deb; do dpkg --extract "$package" .; done
