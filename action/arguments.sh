# shellcheck shell=bash
# Builds crdlint's command line in $arguments. No input is ever read as shell.

arguments=(--format github)

add() {
  arguments+=("$1$2")
}

# `--exclude old --deny-warnings` is three arguments. In a line that starts like `--exclude=a b`,
# the value runs up to the next option.
add_line_of_arguments() {
  local line=$1 words
  local joined='^-[^[:space:]]*=' next_option='[[:space:]]+(--[a-z].*|-v|-v[[:space:]].*)$'
  while [[ $line =~ $joined && $line =~ $next_option ]]; do
    arguments+=("${line%"${BASH_REMATCH[0]}"}")
    line=${BASH_REMATCH[1]}
  done
  if [[ $line == -* && ! $line =~ $joined ]]; then
    read -ra words <<<"$line"
    arguments+=("${words[@]}")
  else
    arguments+=("$line")
  fi
}

has_argument() {
  local argument
  for argument in "${arguments[@]}"; do
    if [[ $argument == "$1" ]]; then return 0; fi
  done
  return 1
}

add_options() {
  case $INPUT_RENDER in
    true) arguments+=(--render) ;;
    false | '') ;;
    *) fail "render must be true or false" ;;
  esac
  each_line "$INPUT_CRDS" add --crds=
  each_line "${INPUT_POLICIES:-}" add --policies=
  each_line "$INPUT_KUBERNETES_VERSION" add --kubernetes-version=
  each_line "$INPUT_SARIF_FILE" add --output=sarif=
  each_line "$INPUT_ARGS" add_line_of_arguments
}

# A run with no base, as on a push, reports everything.
add_only_new() {
  local argument
  case ${INPUT_ONLY_NEW:-} in
    true) ;;
    false | '') return ;;
    *) fail "only-new must be true or false" ;;
  esac
  if has_argument --only-new; then return; fi
  for argument in "${arguments[@]}"; do
    if [[ $argument =~ ^--base(-dir)?(=|$) ]]; then
      arguments+=(--only-new)
      return
    fi
  done
}
