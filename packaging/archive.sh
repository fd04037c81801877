#!/usr/bin/env bash
# archive.sh BINARY TARGET FOLDER: writes FOLDER/crdlint-TARGET.tar.gz, laid out like /usr/local.
set -euo pipefail

binary=$1 name=crdlint-$2 folder=$3
repository=$(dirname "$0")/..
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

share=$stage/$name/share
mkdir -p "$folder" "$stage/$name/bin" \
  "$share"/{doc/crdlint,man/man1,bash-completion/completions,zsh/site-functions,fish/vendor_completions.d}
cp "$binary" "$stage/$name/bin/"
cp "$repository/LICENSE" "$repository/README.md" "$share/doc/crdlint/"
"$binary" man >"$share/man/man1/crdlint.1"
"$binary" completions bash >"$share/bash-completion/completions/crdlint"
"$binary" completions zsh >"$share/zsh/site-functions/_crdlint"
"$binary" completions fish >"$share/fish/vendor_completions.d/crdlint.fish"
tar -C "$stage" -czf - "$name" >"$folder/$name.tar.gz"
