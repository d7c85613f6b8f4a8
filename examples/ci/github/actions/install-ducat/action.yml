name: Install ducat
description: Puts a JDK and ducat on the PATH
inputs:
  repository: {description: Where ducat's source is, required: true}
  revision: {description: Its commit, required: true}
runs:
  using: composite
  steps:
    - uses: actions/setup-java@v5
      with:
        distribution: temurin
        java-version: 21
        cache: ${{ hashFiles('**/pom.xml') != '' && 'maven' || 'gradle' }}
    - uses: actions/cache@v5
      with:
        path: ~/.local/bin/ducat
        key: ducat-${{ runner.os }}-${{ runner.arch }}-${{ inputs.revision }}
    - shell: bash
      env:
        REPOSITORY: ${{ inputs.repository }}
        REVISION: ${{ inputs.revision }}
      run: |
        [ -x ~/.local/bin/ducat ] || rustup run --install 1.95 \
          cargo install --locked --root ~/.local --git "$REPOSITORY" --rev "$REVISION" ducat
        echo ~/.local/bin >> "$GITHUB_PATH"
