# shellcheck shell=bash
# Tells where a path leads, since any link in the workspace may be a stranger's.

real_folder() {
  (cd -P -- "$1/" 2>/dev/null && pwd -P)
}

# Prints path $1, which starts at folder $2 unless it is absolute.
absolute() {
  case $1 in
    /* | [A-Za-z]:*) printf '%s\n' "$1" ;;
    *) printf '%s\n' "$2/$1" ;;
  esac
}

working_directory() {
  absolute "$INPUT_WORKING_DIRECTORY" "$workspace"
}

in_workspace() {
  [[ $(real_folder "$1")/ == "$workspace"/* ]]
}

# The top of the checkout that holds folder $1. git's own search also stops at a committed folder
# that looks like a bare repository, whereas nothing named `.git` can be committed.
top_of() {
  local folder
  folder=$(real_folder "$1") || return 1
  until [[ -e $folder/.git ]]; do
    [[ $folder ]] || return 1
    folder=${folder%/*}
  done
  printf '%s\n' "${folder:-/}"
}

is_workspace_link() {
  [[ -L $1 ]] && in_workspace "${1%/*}"
}

# Whether a link in the workspace takes the absolute path of a folder out of its checkout's files.
escapes() {
  local path=$1 top target
  while [[ $path == */* ]]; do
    if is_workspace_link "$path"; then
      top=$(top_of "${path%/*}") || top=$workspace
      target=$(real_folder "$path") || return 0
      if [[ $target/ != "$top"/* || ${target#"$top"}/ == */.[Gg][Ii][Tt]/* ]]; then return 0; fi
    fi
    path=${path%/*}
  done
  return 1
}

workspace=$(real_folder "$GITHUB_WORKSPACE")
