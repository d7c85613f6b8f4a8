# Copy this file to .gitlab-ci.yml.
include: .gitlab/ducat.yml

test:
  parallel: 4
  script:
    - tests=$(git ls-files '*Test.java' | sed -n "$CI_NODE_INDEX~$CI_NODE_TOTAL p" | sed -E 's|.*/||; s|(.*)\.java|\1,\1$*|' | paste -sd,)
    - ducat run --data "shards/$CI_NODE_INDEX" -- mvn -B test -Dtest="$tests" -Dsurefire.failIfNoSpecifiedTests=false
  artifacts: {paths: [shards]}

coverage:
  extends: .report-coverage
  needs: [install-ducat, test]
  script:
    - ducat merge shards/*
    - !reference [.report-coverage, script]
