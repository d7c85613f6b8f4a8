# shellcheck shell=bash
# Makes sure that this shell has what building and testing ducat needs: Rust, a C compiler, git, a JDK and Maven.
# Source it from the top of the repository. It installs only what is missing or too old, and edits no shell profile.

rust_version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
jdk_version=17
toolchains=${DUCAT_TOOLCHAINS:-$PWD/target/toolchains}

have() {
    command -v "$1" >/dev/null
}

have_rust() {
    local found
    found=$(rustc --version 2>/dev/null | cut -d ' ' -f 2) || return 1
    have cargo && printf '%s\n' "$rust_version" "$found" | sort --version-sort --check=quiet
}

have_jdk() {
    local found
    found=$(javac -version 2>&1 | sed -n 's/^javac \([0-9]*\).*/\1/p') || return 1
    [ "${found:-0}" -ge "$jdk_version" ]
}

# Maven and ducat's build prefer JAVA_HOME, and the tests the PATH, so both must name one JDK.
use_jdk() {
    export JAVA_HOME=$1 PATH=$1/bin:$PATH
}

install_with_micromamba() {
    local name=$1
    shift
    [ -d "$toolchains/$name/bin" ] && return
    echo "Installing $name into $toolchains" >&2
    micromamba create --yes --quiet --prefix "$toolchains/$name" --override-channels --channel conda-forge "$@"
}

# micromamba needs no root, and leaves nothing but its cache outside the repository.
install_java_tools_locally() {
    if ! have_jdk; then
        install_with_micromamba "jdk$jdk_version" "openjdk=$jdk_version"
        use_jdk "$toolchains/jdk$jdk_version/lib/jvm"
    fi
    if ! have mvn; then
        install_with_micromamba maven --no-deps maven=3
        export PATH=$toolchains/maven/bin:$PATH
    fi
}

# Sets `missing` to Debian's names of the packages that this machine lacks.
find_missing_packages() {
    missing=()
    have cc || missing+=(build-essential)
    have git || missing+=(git)
    have_jdk || missing+=("openjdk-$jdk_version-jdk-headless")
    have mvn || missing+=(maven)
    have_rust || have rustup || have curl || missing+=(curl ca-certificates)
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

install_with_apt() {
    as_root apt-get update -qq
    # Newer distributions have only later JDKs.
    if ! apt-cache show "openjdk-$jdk_version-jdk-headless" >/dev/null 2>&1; then
        missing=("${missing[@]/openjdk-$jdk_version-/default-}")
    fi
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# The system's packages come first, since its JDK trusts the system's certificates, such as those of a company's proxy.
install_packages() {
    find_missing_packages
    [ ${#missing[@]} = 0 ] && return
    echo "This machine lacks: ${missing[*]}" >&2
    if have apt-get && as_root true 2>/dev/null; then
        install_with_apt
    elif have micromamba; then
        install_java_tools_locally
    fi
    find_missing_packages
    [ ${#missing[@]} = 0 ] && return
    echo "Install these Debian packages or your system's equivalents, and try again: ${missing[*]}" >&2
    have_jdk || echo "If you have JDK $jdk_version or later already, set JAVA_HOME to it." >&2
    exit 1
}

install_rust() {
    have_rust && return
    if ! have rustup; then
        echo "Installing rustup into ${CARGO_HOME:-$HOME/.cargo}" >&2
        curl --proto '=https' --silent --show-error --fail https://sh.rustup.rs |
            sh -s -- -y --no-modify-path --profile minimal --default-toolchain "$rust_version"
    fi
    # Your default toolchain stays as it is.
    export RUSTUP_TOOLCHAIN=$rust_version PATH=${CARGO_HOME:-$HOME/.cargo}/bin:$PATH
    if [[ $(rustup toolchain list) != *"$rust_version-"* ]]; then
        rustup toolchain install "$rust_version" --profile minimal --no-self-update
    fi
}

export PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
if [ -n "${JAVA_HOME:-}" ]; then
    if PATH=$JAVA_HOME/bin:$PATH have_jdk && [ -x "$JAVA_HOME/bin/javac" ]; then
        use_jdk "$JAVA_HOME"
    else
        unset JAVA_HOME
    fi
fi
install_packages
install_rust
