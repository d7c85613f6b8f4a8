//! All that differs between operating systems.

pub use system::*;

/// How a command ended.
pub struct Ending {
    /// As a shell would report it.
    pub code: u8,
    /// Whether ducat was asked to stop meanwhile.
    pub interrupted: bool,
}

#[cfg(unix)]
mod system {
    use std::ffi::OsStr;
    use std::io;
    use std::os::unix::fs::{DirBuilderExt, MetadataExt};
    use std::os::unix::process::ExitStatusExt;
    use std::path::Path;
    use std::process::Command;

    use rustix::process::{Pid, Signal, geteuid, kill_process};
    use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    use signal_hook::iterator::SignalsInfo;
    use signal_hook::iterator::exfiltrator::WithRawSiginfo;

    use super::Ending;

    pub fn command(program: &OsStr) -> Command {
        Command::new(program)
    }

    /// Runs a command to its end. A signal goes to the command, and ducat stays to store what it covered.
    pub fn run_to_end(command: &mut Command) -> io::Result<Ending> {
        let mut signals = SignalsInfo::<WithRawSiginfo>::new([SIGCHLD, SIGINT, SIGTERM, SIGQUIT])?;
        let mut child = command.spawn()?;
        // Only now, so that the command inherits what `nohup` has set.
        signals.add_signal(SIGHUP)?;
        let mut interrupted = false;
        loop {
            if let Some(status) = child.try_wait()? {
                interrupted |= signals.pending().any(|info| matches!(info.si_signo, SIGINT | SIGTERM));
                let code = status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1);
                return Ok(Ending { code: code as u8, interrupted });
            }
            for info in signals.wait().filter(|info| info.si_signo != SIGCHLD) {
                interrupted |= matches!(info.si_signo, SIGINT | SIGTERM);
                // One from the terminal has a positive code, and has reached the whole process group already.
                if let Some(signal) = Signal::from_named_raw(info.si_signo).filter(|_| info.si_code <= 0) {
                    let _ = kill_process(Pid::from_child(&child), signal);
                }
            }
        }
    }

    /// Creates a folder in which nobody else can put a library for this user's JVMs to load.
    pub fn create_private_folder(folder: &Path) -> io::Result<()> {
        std::fs::DirBuilder::new().recursive(true).mode(0o755).create(folder)?;
        let metadata = folder.symlink_metadata()?;
        let is_private = metadata.uid() == geteuid().as_raw() && metadata.mode() & 0o022 == 0;
        if is_private { Ok(()) } else { Err(io::ErrorKind::PermissionDenied.into()) }
    }

    pub fn user_tag() -> String {
        geteuid().as_raw().to_string()
    }
}

#[cfg(windows)]
mod system {
    use std::ffi::OsStr;
    use std::io;
    use std::path::Path;
    use std::process::Command;
    use std::sync::Arc;
    use std::sync::atomic::{AtomicBool, Ordering};

    use super::Ending;

    /// `mvn` is `mvn.cmd` here, which Windows does not find by itself.
    pub fn command(program: &OsStr) -> Command {
        which::which(program).map_or_else(|_| Command::new(program), Command::new)
    }

    /// Runs a command to its end. Ctrl-C reaches the command too, and ducat stays to store what it covered.
    pub fn run_to_end(command: &mut Command) -> io::Result<Ending> {
        let interrupted = Arc::new(AtomicBool::new(false));
        signal_hook::flag::register(signal_hook::consts::SIGINT, Arc::clone(&interrupted))?;
        let code = command.status()?.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(1);
        Ok(Ending { code, interrupted: interrupted.load(Ordering::Relaxed) })
    }

    /// Each user has a temporary folder of their own.
    pub fn create_private_folder(folder: &Path) -> io::Result<()> {
        std::fs::create_dir_all(folder)
    }

    pub fn user_tag() -> String {
        "agent".into()
    }
}

/// glibc's allocator takes a third of the time of a large report.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
