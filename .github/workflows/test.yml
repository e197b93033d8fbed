# Builds and tests natively on all three systems. .ci/run has the longer checks, which need Debian.
name: Test

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  test:
    name: ${{ matrix.runner }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, shell: bash }
          - { runner: macos-15, shell: bash }
          - { runner: macos-15-intel, shell: bash }
          - { runner: windows-2022, shell: "msys2 {0}" }
    defaults:
      run:
        shell: ${{ matrix.shell }}
    steps:
      - name: Keep the line endings
        shell: bash
        run: git config --global core.autocrlf false

      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      # On Linux the scripts install what they need.
      - name: Install from Homebrew
        if: runner.os == 'macOS'
        run: brew install cmake pkgconf openssl@3 jansson libyaml utf8proc

      # The runner's own Python and Node stay on the path, since those are what users have.
      - name: Install from MSYS2
        if: runner.os == 'Windows'
        uses: msys2/setup-msys2@v2
        with:
          msystem: UCRT64
          path-type: inherit
          pacboy: gcc:p cmake:p ninja:p pkgconf:p openssl:p jansson:p libyaml:p libutf8proc:p

      - name: Run the tests
        run: tests/run

      - name: Run the demo
        if: ${{ !cancelled() }}
        run: examples/demo

      - name: Install, and run an installed program
        if: ${{ !cancelled() }}
        run: |
          cmake --install build --prefix "$PWD/build/installed"
          build/installed/bin/gjc-lock run build/installed.lock -- cmake --version
