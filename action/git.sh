# shellcheck shell=bash
# Starts git on the checkout that holds the current folder.

# Sets $top, which is empty where there is no checkout.
open_checkout() {
  local count=${GIT_CONFIG_COUNT:-0}
  top=$(top_of .) || top=
  # In a `container:` job the checkout has another owner. The variables reach crdlint's git too,
  # and end with the step.
  if [[ $top ]] && in_workspace "$top"; then
    export "GIT_CONFIG_KEY_$count=safe.directory" "GIT_CONFIG_VALUE_$count=$top"
    export GIT_CONFIG_COUNT=$((count + 1))
  fi
}

# The runner's settings may name hooks or a file monitor by a path inside the checkout.
in_checkout() {
  git -C "$top" -c core.hooksPath=/dev/null -c core.fsmonitor=false \
    -c gc.auto=0 -c maintenance.auto=false "$@"
}

fetch() {
  in_checkout fetch --quiet --no-tags --no-recurse-submodules "$@"
}

is_commit() {
  # A partial clone would fetch an absent commit here, with all of its history.
  GIT_NO_LAZY_FETCH=1 in_checkout rev-parse --quiet --verify "$1^{commit}" >/dev/null 2>&1
}

is_shallow() {
  [[ $(in_checkout rev-parse --is-shallow-repository) == true ]]
}

is_partial() {
  in_checkout config --get-regexp '^(remote\.origin\.promisor|extensions\.partialclone)$' >/dev/null
}
