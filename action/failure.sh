# shellcheck shell=bash
# Reports a failure that crdlint cannot report itself, in each place where its report would be.

# The message goes unescaped into a workflow command, Markdown and JSON, so it never quotes an input.
fail() {
  trap - EXIT
  echo "::error title=crdlint::$1"
  if [[ ! -s $GITHUB_STEP_SUMMARY ]]; then echo '## crdlint' >>"$GITHUB_STEP_SUMMARY"; fi
  printf '\n**The check did not finish:** %s.\n' "$1" >>"$GITHUB_STEP_SUMMARY"
  echo completed=false >>"$GITHUB_OUTPUT"
  each_line "$INPUT_SARIF_FILE" write_failed_sarif "$1" || true
  exit 2
}

# Ends a script that has reported its result.
finish() {
  trap - EXIT
  exit "$1"
}

# Whether a file is JSON with one run, which is crdlint's.
is_own_sarif() {
  local drivers
  drivers=$(tr -d ' \t\r\n' <"$1" | grep -ao '"driver":{[^,}]*') || return 1
  [[ $(head -c 1 <"$1") == '{' && $drivers == '"driver":{"name":"crdlint"' ]]
}

write_failed_sarif() {
  local message=$1 path
  path=$(absolute "$2" "$(working_directory)")
  if escapes "${path%/*}"; then return 0; fi
  if is_workspace_link "$path"; then rm -- "$path" || return 0; fi
  # A mistaken sarif-file must not cost a file that is no report of crdlint's.
  if [[ -f $path && -s $path ]] && ! is_own_sarif "$path"; then return 0; fi
  mkdir -p -- "${path%/*}/" || return 0
  cat >"$path" <<SARIF
{
  "version": "2.1.0",
  "runs": [{
    "tool": {"driver": {"name": "crdlint"}},
    "invocations": [{
      "executionSuccessful": false,
      "toolExecutionNotifications": [{"level": "error", "message": {"text": "$message"}}]
    }],
    "results": []
  }]
}
SARIF
}

trap 'fail "a command of the action failed; the log says which"' EXIT
