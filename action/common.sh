# shellcheck shell=bash
# What every script of the action starts with. They all keep to bash 3.2, which macOS has.
set -euo pipefail
unset CDPATH

# A relative entry would find programs among the checked files.
drop_relative_path_entries() {
  local entry entries kept=
  IFS=: read -ra entries <<<"$PATH:"
  for entry in "${entries[@]}"; do
    if [[ $entry == /* ]]; then kept=${kept:+$kept:}$entry; fi
  done
  PATH=${kept:-/usr/bin:/bin}
}

# Calls the command that follows $1 with each line of $1 that is not blank.
each_line() {
  local line text=${1//$'\r'/}
  shift
  while read -r line; do
    if [[ $line ]]; then "$@" "$line"; fi
  done <<<"$text"
}

drop_relative_path_entries
# shellcheck source=action/workspace.sh
source "$GITHUB_ACTION_PATH/action/workspace.sh"
# shellcheck source=action/failure.sh
source "$GITHUB_ACTION_PATH/action/failure.sh"
