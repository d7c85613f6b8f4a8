# Runs every check on each push and pull request.
name: CI

on:
  push:
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-java@v5
        with: {distribution: temurin, java-version: 17}
      - uses: mamba-org/setup-micromamba@v2
        with: {micromamba-binary-path: '${{ runner.temp }}/bin/micromamba'}
      - run: echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"
      # A new release of clippy must not fail an unrelated change.
      - run: rustup default 1.95
      - run: .ci/run
      - run: .ci/cross
