#!/usr/bin/env bash
# Builds the action's own checkout into $INSTALL_ROOT.
# shellcheck source=action/common.sh
source "$GITHUB_ACTION_PATH/action/common.sh"

# From the action's folder, so that the checked repository's Cargo settings do not apply.
cd "$GITHUB_ACTION_PATH"
# A job waits longer for the whole-program build than its runs would gain from it.
export CARGO_PROFILE_RELEASE_LTO=thin CARGO_PROFILE_RELEASE_CODEGEN_UNITS=16
cargo install --locked --force --path . --root "$INSTALL_ROOT" ||
  fail "cannot build crdlint; install a current Rust, use a version tag of the action, or set binary"
finish 0
