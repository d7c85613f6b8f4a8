# Copy this file to .gitlab/ducat.yml. Both pipelines include it.
default:
  image: maven:3-eclipse-temurin-21
  before_script:
    - export PATH="$CI_PROJECT_DIR/.tools/bin:$PATH"

install-ducat:
  stage: build
  image: rust:1.95-bookworm
  cache: {key: ducat-$DUCAT_REVISION, paths: [.tools]}
  script:
    - if [ -x .tools/bin/ducat ]; then exit 0; fi
    - apt-get update && apt-get install -y default-jdk-headless
    - cargo install --locked --root .tools --git "$DUCAT_REPOSITORY" --rev "$DUCAT_REVISION" ducat
  artifacts: {paths: [.tools/bin]}

.report-coverage:
  variables: {GIT_DEPTH: "0"}
  script:
    - ducat report ${DUCAT_BASELINE:+--baseline "$DUCAT_BASELINE"}
    - ducat report --format cobertura --output cobertura.xml
    - ducat check --min all-uses=80 --diff "${CI_MERGE_REQUEST_DIFF_BASE_SHA:-HEAD^}" ${DUCAT_BASELINE:+--baseline "$DUCAT_BASELINE"}
  # Picks all-uses out of the report's total.
  coverage: '/^Total +\d+\/\d+ +\d+% +\d+\/\d+ +(\d+)%/'
  artifacts:
    when: always
    reports:
      coverage_report: {coverage_format: cobertura, path: cobertura.xml}

workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
