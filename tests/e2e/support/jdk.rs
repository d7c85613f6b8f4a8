//! The JDKs that tests run on.

use std::path::PathBuf;
use std::process::Command;

use super::{Javac, repository};

/// For the JVMs that end before a second JIT or a parallel collector pays.
pub const SHORT_LIVED: &str = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

/// For those of compilers and build tools, which also spend a tenth of their time verifying their own classes.
pub const OF_TOOL: &str =
    "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote";

/// The `bin` folder of something that `tests/install-toolchains` has installed.
pub fn toolchain(name: &str) -> PathBuf {
    let toolchains =
        std::env::var_os("DUCAT_TOOLCHAINS").map_or(repository("target/toolchains"), PathBuf::from);
    let bin = toolchains.join(name).join("bin");
    assert!(bin.is_dir(), "{} is missing: run tests/install-toolchains", bin.display());
    bin
}

/// The default is the one on the PATH.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Jdk {
    bin: PathBuf,
}

impl Jdk {
    /// One that `tests/install-toolchains` has installed.
    pub fn version(version: u32) -> Self {
        Self { bin: toolchain(&format!("jdk{version}")) }
    }

    pub fn path_of(&self, tool: &str) -> PathBuf {
        self.bin.join(tool)
    }

    pub fn property(&self, name: &str) -> String {
        let settings =
            self.tool("java").args(["-XshowSettings:properties", "-version"]).output().unwrap().stderr;
        let settings = String::from_utf8(settings).unwrap();
        settings.lines().find_map(|line| line.trim().strip_prefix(name)?.strip_prefix(" = ")).unwrap().into()
    }

    pub fn javac(&self) -> Javac {
        Javac::of(self)
    }

    pub fn tool(&self, name: &str) -> Command {
        let mut command = Command::new(self.path_of(name));
        command.env_remove("JAVA_TOOL_OPTIONS");
        if name == "javac" {
            command.args(OF_TOOL.split(' ').map(|option| format!("-J{option}")));
        }
        command
    }
}
