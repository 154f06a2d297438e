#!/bin/sh
# Installs the system packages that one job lacks: install-packages.sh build|test|lint
set -eu

has() { command -v "$1" >/dev/null; }

is_ubuntu() { grep -Eqs '^ID(_LIKE)?=.*ubuntu' /etc/os-release; }

packages_for_build() {
  echo ca-certificates cmake g++ make ninja-build python3-venv
  # CMake's lookups name the rest.
  sed -n 's/^ *fieldmark_find(\([^ ]*\) .*/\1/p' "$(dirname "$0")"/../cmake/*.cmake | grep -vx npm
  # Ubuntu packages the decoder for HEIC photos on its own.
  if is_ubuntu; then echo libheif-plugin-libde265; fi
  # The distribution's Node.js conflicts with one from another source.
  has node || echo nodejs
  has npm || echo npm
}

# Ubuntu has Chromium only as a snap. The browser tests skip where there is no browser.
packages_for_test() {
  echo ccache git
  is_ubuntu || has chromium || echo chromium
}

packages_for_lint() { echo clang-16 clang-format-16 clang-tidy-16 libomp-16-dev; }

wanted=$("packages_for_$1" | xargs)
[ -n "$wanted" ] || exit 0

if ! has apt-get; then
  echo "This system has no apt. Going on as if it had the equivalents of: $wanted" >&2
  exit 0
fi

installed=$(dpkg-query --show --showformat='${db:Status-Status}:${Package} ')
missing=
for package in $wanted; do
  case " $installed" in
    *" installed:$package "*) ;;
    *) missing="$missing $package" ;;
  esac
done
[ -n "$missing" ] || exit 0

sudo=
if [ "$(id -u)" -ne 0 ]; then
  sudo=sudo
  if ! has sudo; then
    echo "System packages are missing, and there is no sudo. As root, run: apt-get install$missing" >&2
    exit 1
  fi
fi

echo "Installing system packages with ${sudo:+sudo }apt-get:$missing" >&2
# One unreachable source fails the update, though the others may have all that is needed.
$sudo apt-get update -qq || true
# shellcheck disable=SC2086
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -q --yes --no-install-recommends --no-remove $missing
