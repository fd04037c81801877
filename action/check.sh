#!/usr/bin/env bash
# Runs crdlint with the action's inputs, which arrive only as environment variables.
# It keeps to bash 3.2, which macOS has.
set -euo pipefail

report=$(mktemp "$RUNNER_TEMP/crdlint-report.XXXXXX")
arguments=(--format github "--output=json=$report")

fail() {
  echo "::error title=crdlint::$1"
  exit 2
}

# Adds an argument for each line of $2 that is not blank, with $1 before it.
add_lines() {
  local line
  while read -r line; do
    if [[ $line ]]; then arguments+=("$1$line"); fi
  done <<<"${2//$'\r'/}"
}

# A line such as `--exclude old --deny-warnings` is several arguments. `--exclude=a b` is one.
add_arguments() {
  local line words
  while read -r line; do
    read -ra words <<<"$line"
    if [[ $line == -* && ${words[0]} != *=* ]]; then arguments+=("${words[@]}"); else add_lines '' "$line"; fi
  done <<<"${1//$'\r'/}"
}

is_commit() {
  git rev-parse --quiet --verify "$1^{commit}" >/dev/null
}

is_shallow() {
  [[ $(git rev-parse --is-shallow-repository) == true ]]
}

# Where a shallow clone is cut off between HEAD and $1, git may name an ancestor that is too old.
has_history_to() {
  is_commit "$1" || return 1
  is_shallow || return 0
  git merge-base HEAD "$1" >/dev/null && [[ -z $(git rev-list --max-parents=0 "HEAD...$1") ]]
}

# Fetches as little as it takes to find the merge base, and points $base at what it fetched.
fetch_base() {
  local wanted depth
  wanted=("$(git rev-parse HEAD)")
  if [[ $base != HEAD* ]]; then
    wanted+=("+${base#origin/}:refs/crdlint/base")
    base=crdlint/base
  fi
  for depth in --depth=2 --depth=50 --depth=1000 --unshallow; do
    is_shallow || depth=
    git fetch --quiet --no-tags --no-recurse-submodules ${depth:+"$depth"} origin "${wanted[@]}" || return 1
    if has_history_to "$base"; then return 0; fi
  done
  return 1
}

case $INPUT_BASE in
  auto | '') base=${GITHUB_BASE_REF:+origin/$GITHUB_BASE_REF} && base=${base:-${MERGE_GROUP_BASE:-}} ;;
  none) base= ;;
  -* | *[[:space:]:*]*) fail "base must be a branch, a tag, a commit, auto or none" ;;
  *) base=$INPUT_BASE ;;
esac
# The `before` of a push that creates a branch is all zeros.
if [[ $base && ! $base =~ ^0{40,}$ ]]; then
  git rev-parse --git-dir >/dev/null || fail "comparing with a base needs a git checkout; add one, or set base: none"
  if ! is_commit "$base" && is_commit "origin/$base"; then base=origin/$base; fi
  has_history_to "$base" || fetch_base ||
    fail "cannot fetch the base; check its name, give actions/checkout fetch-depth: 0, or set base: none"
  arguments+=("--base=$base")
fi

case $INPUT_RENDER in
  true) arguments+=(--render) ;;
  false | '') ;;
  *) fail "render must be true or false" ;;
esac
add_lines --crds= "$INPUT_CRDS"
add_lines --kubernetes-version= "$INPUT_KUBERNETES_VERSION"
add_lines --output=sarif= "$INPUT_SARIF_FILE"
add_arguments "$INPUT_ARGS"
arguments+=(--)
add_lines '' "$INPUT_PATHS"

status=0
"$CRDLINT" "${arguments[@]}" </dev/null || status=$?

# The report has one field on each line, and only its summary has these names.
sed -nE 's/^ *"(errors|warnings|resources|skipped)": ([0-9]+),?$/\1=\2/p' "$report" >>"$GITHUB_OUTPUT"
exit "$status"
