//! The archive of a release, and the workflow that builds it.

use std::process::Command;

use xtask::binary::newest_glibc_in;
use xtask::{Platform, VERSION, archive};

use super::BINARY;
use crate::support::{Run, Sandbox, repository, toolchain};

#[test]
fn it_has_the_binary_with_completions_and_man_pages_of_the_public_commands() {
    let sandbox = Sandbox::new();
    let platform = Platform::host().unwrap();
    // Packing takes as long as the binary is large, and this one stands for the real one.
    sandbox.write("script", format!("#!/bin/sh\nexec '{BINARY}' \"$@\"\n"));
    Command::new("chmod").arg("+x").arg(sandbox.path("script")).run().succeeds();
    let archive =
        archive::pack(&sandbox.path("script"), &platform, &sandbox.path("work"), &sandbox.path("dist"))
            .unwrap();
    assert!(archive.ends_with(format!("ducat-{VERSION}-{}.tar.gz", platform.triple)));
    Command::new("tar")
        .arg("-xzf")
        .arg(archive)
        .arg("--strip-components=1")
        .current_dir(&sandbox.folder)
        .run()
        .succeeds();

    Command::new(sandbox.path("bin/ducat")).arg("--version").run().succeeds().prints(VERSION);
    let text = |path: &str| String::from_utf8(sandbox.read(&format!("share/{path}"))).unwrap();
    assert!(
        text("man/man1/ducat-check.1").contains(r"\-\-min")
            && text("doc/ducat/docs/setup.md").contains("mvn")
    );
    for listing in
        ["man/man1/ducat.1", "bash-completion/completions/ducat", "zsh/site-functions/_ducat"].map(text)
    {
        assert!(listing.contains("firewall") && !listing.contains("plugin"), "{listing}");
    }
}

#[test]
fn the_newest_glibc_that_a_binary_names_is_found() {
    assert_eq!(newest_glibc_in(b"\xff\0GLIBC_2.2.5\0GLIBC_2.34\0GLIBC_2.17\0"), Some(34));
    assert_eq!(newest_glibc_in(b"\0GCC_3.0\0"), None);
}

#[test]
#[ignore = "needs tests/install-toolchains"]
fn the_workflow_passes_actionlint() {
    Command::new(toolchain("readers").join("actionlint"))
        .arg(repository(".github/workflows/release.yml"))
        .run()
        .succeeds();
}
