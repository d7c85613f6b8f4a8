//! The binary: the command line, with the files that `build.rs` has made for it to carry.

use std::process::ExitCode;

use ducat_run::Embedded;

/// glibc's allocator takes a third of the time of a large report.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    ducat_cli::main(Embedded {
        agent: include_bytes!(env!("DUCAT_AGENT_LIBRARY")),
        model_jar: include_bytes!(concat!(env!("OUT_DIR"), "/model.jar")),
    })
}
