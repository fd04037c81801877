name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
          # .ci/install-routes clones this checkout.
          fetch-depth: 0
      - name: Install Rust
        run: rustup toolchain install stable --profile minimal --component clippy,rustfmt --no-self-update && rustup default stable
      - uses: mamba-org/setup-micromamba@v2
      - name: Prefer the pinned tools to the runner's
        run: echo "${XDG_CACHE_HOME:-$HOME/.cache}/crdlint-ci/conda/bin" >>"$GITHUB_PATH"
      - run: bash .ci/run
