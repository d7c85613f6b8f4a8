# Builds the release for each platform, and joins their Maven repositories. It publishes nothing.
name: Release

on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-java@v5
        with: {distribution: temurin, java-version: 17}
      - uses: gradle/actions/setup-gradle@v5
        with: {gradle-version: 9.3.1}
      - if: runner.os == 'Linux'
        uses: mamba-org/setup-micromamba@v2
        with: {micromamba-binary-path: '${{ runner.temp }}/bin/micromamba'}
      - run: echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"
      - run: rustup default 1.95
      - run: cargo xtask dist
      - name: Measure the examples with it
        run: |
          mvn --batch-mode --file examples/maven verify
          gradle --project-dir examples/gradle ducatReport ducatCheck
      - uses: actions/upload-artifact@v7
        with:
          name: dist-${{ matrix.runner }}
          path: target/dist

  musl:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v6
      # Actions themselves do not run in Alpine on Arm, so only this step does.
      - run: |
          docker run --volume "$PWD:/ducat" --workdir /ducat rust:1.95-alpine sh -ec '
            apk add build-base gradle maven npm openjdk21-jdk tar
            cargo xtask dist
            mvn --batch-mode --file examples/maven verify'
      - uses: actions/upload-artifact@v7
        with:
          name: dist-musl-${{ matrix.runner }}
          path: target/dist

  join:
    needs: [build, musl]
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v8
        with: {pattern: 'dist-*', path: parts}
      # Each has the plugins. Copying one after the other keeps each file with its own checksums.
      - run: |
          mkdir release
          for part in parts/*; do cp -R "$part/." release; done
      - uses: actions/upload-artifact@v7
        with: {name: release, path: release}
