#!/usr/bin/env bash
# Runs crdlint with the action's inputs, which arrive only as environment variables.
# shellcheck source=action/common.sh
source "$GITHUB_ACTION_PATH/action/common.sh"
# shellcheck source=action/arguments.sh
source "$GITHUB_ACTION_PATH/action/arguments.sh"
# shellcheck source=action/git.sh
source "$GITHUB_ACTION_PATH/action/git.sh"
# shellcheck source=action/partial.sh
source "$GITHUB_ACTION_PATH/action/partial.sh"
# shellcheck source=action/base.sh
source "$GITHUB_ACTION_PATH/action/base.sh"

if escapes "$(working_directory)"; then fail "working-directory lies behind a link that leaves the checkout"; fi
cd -P -- "$(working_directory)" || fail "working-directory names no folder"
type -P -- "$CRDLINT" >/dev/null || fail "binary names no program"
open_checkout

case ${INPUT_FETCH_CHARTS:-} in
  true) "$CRDLINT" import --charts </dev/null || fail "the charts could not all be fetched; the log says why" ;;
  false | '') ;;
  *) fail "fetch-charts must be true or false" ;;
esac

report=$(mktemp "$RUNNER_TEMP/crdlint-report.XXXXXX")
add --output=json= "$report"
add_options
add_base
add_only_new
arguments+=(--)
each_line "$INPUT_PATHS" add ''

status=0
"$CRDLINT" "${arguments[@]}" </dev/null || status=$?

# The report has one field on each line, and only its summary has these names.
sed -nE 's/^ *"(errors|warnings|resources|skipped)": ([0-9]+),?$/\1=\2/p' "$report" >>"$GITHUB_OUTPUT"

# A program that cannot start may exit with 1 too. A diff takes the place of every report.
has_result() {
  [[ -s $report ]] || has_argument --diff
}

if [[ $status == 0 ]] || { [[ $status == 1 ]] && has_result; }; then
  echo completed=true >>"$GITHUB_OUTPUT"
elif grep -q '^ *"failures": \[$' "$report"; then
  echo completed=false >>"$GITHUB_OUTPUT"
else
  fail "crdlint stopped without a full report; the log says why"
fi
finish "$status"
