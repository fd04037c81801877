# shellcheck shell=bash
# Chooses the revision to compare with, as $base, and fetches its history.

# Sets $base, which is empty where there is none, and $remote_base, which is origin's name for it.
choose_base() {
  case $INPUT_BASE in
    # In full, because git prefers a tag of the same name.
    auto | '') base=${GITHUB_BASE_REF:+refs/remotes/origin/$GITHUB_BASE_REF} && base=${base:-$MERGE_GROUP_BASE} ;;
    none) base= ;;
    -* | *[[:space:]:*]*) fail "base must be a branch, a tag, a commit, auto or none" ;;
    *) base=$INPUT_BASE ;;
  esac
  # The `before` of a push that creates a branch is all zeros.
  if [[ $base =~ ^0{40,}$ ]]; then base=; fi
  case $base in
    refs/remotes/origin/*) remote_base=refs/heads/${base#refs/remotes/origin/} ;;
    *) remote_base=${base#origin/} ;;
  esac
}

is_exact() {
  has_argument --exact-base
}

has_history() {
  is_commit "$base" || return 1
  if is_exact || ! is_shallow; then return 0; fi
  # Where a shallow clone is cut off between the two, git may name an ancestor that is too old.
  in_checkout merge-base HEAD "$base" >/dev/null &&
    [[ -z $(in_checkout rev-list --max-parents=0 "HEAD...$base" --) ]]
}

# Fetches as little history as it takes, and points $base at what it fetched.
fetch_history() {
  local wanted depth
  wanted=("$(in_checkout rev-parse HEAD)")
  if [[ $base != HEAD && $base != HEAD[~^]* ]]; then
    wanted+=("+$remote_base:refs/crdlint/base")
    base=crdlint/base
  fi
  for depth in --depth=2 --depth=50 --depth=1000 --unshallow; do
    is_shallow || depth=
    fetch ${depth:+"$depth"} origin "${wanted[@]}" || return 1
    if has_history; then return 0; fi
  done
  return 1
}

compared_commit() {
  if is_exact; then in_checkout rev-parse "$base^{commit}"; else in_checkout merge-base "$base" HEAD; fi
}

add_base() {
  local commit remedy="check its name, give actions/checkout fetch-depth: 0, or set base: none"
  choose_base
  if [[ ! $base ]]; then return 0; fi
  # After a force push, the merge base is older than what the branch held.
  if [[ ${GITHUB_EVENT_NAME:-} == push && $base == "$EVENT_BEFORE" ]]; then
    is_exact || arguments+=(--exact-base)
    remedy="keep the credentials of actions/checkout, or, if the server has dropped the commit that"
    remedy+=" this push replaced, set base to the one that was last deployed or to none"
  fi

  [[ ${top:-} ]] || fail "comparing with a base needs a git checkout; add one, or set base: none"
  in_checkout rev-parse --git-dir >/dev/null ||
    fail "git cannot read the checkout; the log says why, and base: none needs no git"
  if ! is_commit "$base" && is_commit "origin/$base"; then base=origin/$base; fi
  has_history || fetch_history || fail "cannot fetch the base; $remedy"
  # What is absent may be of no concern, and crdlint fails if it is.
  if is_partial && commit=$(compared_commit) && ! fetch_content "$commit"; then
    echo "::warning title=crdlint::cannot fetch the files of the base;" \
      "keep the credentials of actions/checkout, or give it no filter and no sparse-checkout"
  fi
  arguments+=("--base=$base")
}
