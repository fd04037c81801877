# shellcheck shell=bash
# Fetches the content that crdlint reads and a partial clone lacks, since crdlint never fetches.

# The ids of what the clone lacks of the given commits, without their history.
absent_from() {
  in_checkout rev-list --objects --no-walk --missing=print "$@" -- | sed -n 's/^?//p'
}

# Fetches the objects that $1 lists in one request. A tree comes with the trees below it.
fetch_objects() {
  if [[ ! $1 ]]; then return 0; fi
  # A server that hears which commits are here takes their content to be here too.
  in_checkout -c fetch.negotiationAlgorithm=noop fetch --quiet --no-tags --no-recurse-submodules \
    --no-write-fetch-head --filter=blob:none --stdin origin <<<"$1"
}

# The ids of the files that a comparison with commit $1 reads. A sparse checkout is often of a
# repository that is too large to fetch whole.
files_to_compare() {
  local commit=$1 changes
  # Each line is `:OLD-MODE NEW-MODE OLD-ID NEW-ID STATUS`, and a path that git has quoted.
  changes=$(in_checkout diff-tree -r --no-renames "$commit" HEAD --) || return 1
  # git finds renames by the content of added files.
  awk '{ print $3 } $5 == "A" { print $4 }' <<<"$changes"
  # Rendering copies the whole base, and a link that has changed may have led to any file.
  if has_argument --render || grep -q '^:120000 ' <<<"$changes"; then
    in_checkout ls-tree -r "$commit" -- | awk '{ print $3 }'
  else
    in_checkout ls-tree -r "$commit" -- | awk '$1 == "120000" { print $3 }'
  fi
}

# Takes two requests at most: one for the trees of commit $1, and one for its files.
fetch_content() {
  local commit=$1 absent wanted
  absent=$(absent_from --filter=blob:none "$commit" HEAD) && fetch_objects "$absent" || return 1
  wanted=$(files_to_compare "$commit") && absent=$(absent_from "$commit" HEAD) || return 1
  # The id of a submodule is never among the absent ones.
  fetch_objects "$(comm -12 <(sort -u <<<"$wanted") <(sort -u <<<"$absent"))"
}
