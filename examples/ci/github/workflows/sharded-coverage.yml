# Each shard runs every fourth file that matches *Test.java, with its nested classes.
name: Coverage
on: pull_request
permissions: {contents: read}
jobs:
  test:
    runs-on: ubuntu-latest
    strategy:
      matrix: {shard: [1, 2, 3, 4]}
    steps:
      - uses: actions/checkout@v6
      - uses: ./.github/actions/install-ducat
        with:
          repository: ${{ vars.DUCAT_REPOSITORY }}
          revision: ${{ vars.DUCAT_REVISION }}
      - env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
        run: |
          tests=$(git ls-files '*Test.java' | sed -n "$SHARD~$SHARDS p" | sed -E 's|.*/||; s|(.*)\.java|\1,\1$*|' | paste -sd,)
          ducat run --data shard -- mvn -B test -Dtest="$tests" -Dsurefire.failIfNoSpecifiedTests=false
      - uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.shard }}
          path: shard
  coverage:
    needs: test
    runs-on: ubuntu-latest
    permissions: {actions: read, contents: read, pull-requests: write, security-events: write}
    steps:
      - uses: actions/checkout@v6
        with: {fetch-depth: 2}
      - uses: ./.github/actions/install-ducat
        with:
          repository: ${{ vars.DUCAT_REPOSITORY }}
          revision: ${{ vars.DUCAT_REVISION }}
      - uses: actions/download-artifact@v8
        with: {pattern: shard-*, path: shards}
      - run: ducat merge shards/*
      - uses: ./.github/actions/report-coverage
        with:
          baseline: ${{ vars.DUCAT_BASELINE }}
