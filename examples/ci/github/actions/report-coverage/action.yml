# A pull request's checkout is a merge commit, so HEAD^ is the target branch.
name: Report coverage
description: Comments on the changed code, marks its missed pairs, and applies the gate
inputs:
  baseline: {description: A checked-in baseline or a data folder. With one the gate also fails on new gaps, default: ""}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        BASELINE: ${{ inputs.baseline }}
      run: |
        ducat report --diff HEAD^ ${BASELINE:+--baseline "$BASELINE"} --format markdown --output comment.md
        ducat report --diff HEAD^ --format sarif --output ducat.sarif
        cat comment.md >> "$GITHUB_STEP_SUMMARY"
    # A fork's token may not comment.
    - if: github.event.pull_request.head.repo.full_name == github.repository
      shell: bash
      env:
        GH_TOKEN: ${{ github.token }}
        NUMBER: ${{ github.event.pull_request.number }}
      run: |
        # All workflows comment as one user, so a hidden line tells this comment from theirs.
        export MARK='<!-- ducat coverage -->'
        printf '%s\n\n' "$MARK" | cat - comment.md > marked.md
        own='.[] | select(.user.type == "Bot" and (.body | startswith(env.MARK))) | .id'
        id=$(gh api --paginate "repos/$GITHUB_REPOSITORY/issues/$NUMBER/comments" --jq "$own" | tail -n 1)
        if [ -n "$id" ]; then
          gh api --silent --method PATCH "repos/$GITHUB_REPOSITORY/issues/comments/$id" --field body=@marked.md
        else
          gh api --silent "repos/$GITHUB_REPOSITORY/issues/$NUMBER/comments" --field body=@marked.md
        fi
    - uses: github/codeql-action/upload-sarif@v4
      with: {sarif_file: ducat.sarif, category: ducat}
    - shell: bash
      env:
        BASELINE: ${{ inputs.baseline }}
      run: ducat check --min all-uses=80 --diff HEAD^ ${BASELINE:+--baseline "$BASELINE"}
