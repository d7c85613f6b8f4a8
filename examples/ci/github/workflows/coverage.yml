name: Coverage
on: pull_request
permissions: {actions: read, contents: read, pull-requests: write, security-events: write}
jobs:
  coverage:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with: {fetch-depth: 2}
      - uses: ./.github/actions/install-ducat
        with:
          repository: ${{ vars.DUCAT_REPOSITORY }}
          revision: ${{ vars.DUCAT_REVISION }}
      - run: ducat run -- mvn -B verify
      - uses: ./.github/actions/report-coverage
        with:
          baseline: ${{ vars.DUCAT_BASELINE }}
