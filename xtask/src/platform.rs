//! The platform that a release is for.

use std::process::Command;

use anyhow::Result;

use crate::tools::output_of;

pub struct Platform {
    /// Rust's target triple.
    pub triple: String,
}

impl Platform {
    /// A release is built where it can run, since its binary writes its own manual.
    pub fn host() -> Result<Self> {
        let triple = output_of(Command::new("rustc").args(["--print", "host-tuple"]))?;
        Ok(Self { triple: String::from_utf8(triple)?.trim().into() })
    }

    pub(crate) fn has_glibc(&self) -> bool {
        self.triple.ends_with("-linux-gnu")
    }

    pub(crate) fn has_musl(&self) -> bool {
        self.triple.ends_with("-linux-musl")
    }

    /// The Maven classifier of the binary, which `Platform.java` of the plugins must word alike.
    pub(crate) fn classifier(&self) -> String {
        let system = std::env::consts::OS;
        let processor = std::env::consts::ARCH;
        format!("{system}-{processor}{}", if self.has_musl() { "-musl" } else { "" })
    }
}
