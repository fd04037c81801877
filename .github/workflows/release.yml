name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]
  # A trial: it builds everything and releases nothing.
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        # action/download.sh names the same targets. A static binary suits both kinds of Linux wheel.
        include:
          - { target: x86_64-unknown-linux-musl, runner: ubuntu-24.04, wheel: --compatibility manylinux_2_17 musllinux_1_1 }
          - { target: aarch64-unknown-linux-musl, runner: ubuntu-24.04-arm, wheel: --compatibility manylinux_2_17 musllinux_1_1 }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-pc-windows-msvc, runner: windows-2025, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      BINARY: target/${{ matrix.target }}/release/crdlint${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Install Rust
        run: rustup toolchain install stable --profile minimal --target "$TARGET" --no-self-update && rustup default stable
      - name: Build the wheel
        run: |
          read -ra options <<<"$WHEEL_OPTIONS"
          pipx run 'maturin>=1.9,<2' build --release --target "$TARGET" --out dist "${options[@]}"
        env:
          WHEEL_OPTIONS: ${{ matrix.wheel }}
      - name: Build the archive
        run: |
          cargo build --locked --release --target "$TARGET"
          bash packaging/archive.sh "$BINARY" "$TARGET" dist
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: test "$("$BINARY" --version)" = "crdlint ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: dist/

  release:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - name: Create the release
        run: |
          sha256sum -- crdlint-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes SHA256SUMS crdlint-*
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
