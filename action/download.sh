#!/usr/bin/env bash
# Installs the release binary that the action's tag names. Where there is none, it outputs a
# `cache-key`, which makes the next steps build the action's own checkout.
# shellcheck source=action/common.sh
source "$GITHUB_ACTION_PATH/action/common.sh"

folder=$RUNNER_TEMP/crdlint
{
  echo "folder=$folder"
  echo "binary=$folder/bin/crdlint"
} >>"$GITHUB_OUTPUT"

case $RUNNER_OS-$RUNNER_ARCH in
  Linux-X64) target=x86_64-unknown-linux-musl ;;
  Linux-ARM64) target=aarch64-unknown-linux-musl ;;
  macOS-X64) target=x86_64-apple-darwin ;;
  macOS-ARM64) target=aarch64-apple-darwin ;;
  Windows-X64) target=x86_64-pc-windows-msvc ;;
  *) target= ;;
esac
archive=crdlint-$target.tar.gz

# Only a version tag has a release, and `v1` or `v1.2` stands for the version that it points at.
# A branch or a pinned commit gets exactly its own code.
version=v$(awk -F '"' '/^version = / { print $2; exit }' "$GITHUB_ACTION_PATH/Cargo.toml")
if [[ $ACTION_REF =~ ^v[0-9]+\.[0-9]+\.[0-9]+$ ]]; then
  release=$ACTION_REF
elif [[ $version == "$ACTION_REF".* ]]; then
  release=$version
else
  release=
fi

download() {
  curl --fail --silent --show-error --location --retry 3 --max-time 120 --output "$1" \
    "$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/$release/$1"
}

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -c 1-64
}

mkdir -p "$folder"
cd "$folder"
if [[ $target && $release ]] && download SHA256SUMS && download "$archive"; then
  if ! grep -qxF "$(sha256 <"$archive")  $archive" SHA256SUMS; then
    fail "$archive does not match the checksum of release $release"
  fi
  tar -xzf "$archive" --strip-components 1
else
  cd "$GITHUB_ACTION_PATH"
  sources=$(find Cargo.toml Cargo.lock src rules -type f | LC_ALL=C sort)
  digest=$({ echo "$sources" && tr '\n' '\0' <<<"$sources" | xargs -0 cat; } | sha256)
  # A build links against its runner image's C library.
  echo "cache-key=crdlint-${ImageOS:-$RUNNER_OS}-$RUNNER_ARCH-$digest" >>"$GITHUB_OUTPUT"
fi
finish 0
