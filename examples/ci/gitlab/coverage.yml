# Copy this file to .gitlab-ci.yml.
include: .gitlab/ducat.yml

coverage:
  extends: .report-coverage
  script:
    - ducat run -- mvn -B verify
    - !reference [.report-coverage, script]
