//! Runs a command to its end whatever signals come, on each operating system.

pub use system::*;

/// How a command ended.
pub struct Ending {
    /// As a shell would report it.
    pub code: u8,
    /// Whether ducat was asked to stop meanwhile.
    pub interrupted: bool,
}

/// What `timeout` exits with once it has stopped its command.
const TIMED_OUT: u8 = 124;

/// A shell or a JVM adds this to the number of the signal that has ended it.
const SIGNAL_BASE: u8 = 128;
const LAST_SIGNAL: u8 = 64;

impl Ending {
    /// Why the command did not get to its own end, if it did not.
    pub fn cut_short(&self) -> Option<String> {
        match self.code.checked_sub(SIGNAL_BASE) {
            _ if self.interrupted => Some("it was interrupted.".into()),
            Some(signal @ 1..=LAST_SIGNAL) => Some(format!("signal {signal} ended the command.")),
            _ if self.code == TIMED_OUT => Some(format!("the command timed out, with code {TIMED_OUT}.")),
            _ => None,
        }
    }
}

#[cfg(unix)]
mod system {
    use std::io;
    use std::os::unix::process::ExitStatusExt;
    use std::path::Path;
    use std::process::Command;
    use std::sync::Arc;
    use std::sync::atomic::{AtomicBool, Ordering};

    use rustix::fs::{Access, access};
    use rustix::process::{Pid, Signal, kill_process};
    use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    use signal_hook::flag::register_conditional_default;
    use signal_hook::iterator::SignalsInfo;
    use signal_hook::iterator::exfiltrator::WithRawSiginfo;

    use super::{Ending, SIGNAL_BASE};

    /// Runs a command to its end. A signal goes to the command, and ducat stays to store what it covered. A signal
    /// after that ends ducat at once.
    pub fn run_to_end(command: &mut Command) -> io::Result<Ending> {
        let mut watched = vec![SIGINT, SIGTERM, SIGQUIT];
        // A handler would keep the command from inheriting what `nohup` has set.
        let ignores_hangup = ignores_hangup();
        if ignores_hangup == Some(false) {
            watched.push(SIGHUP);
        }
        let has_ended = Arc::new(AtomicBool::new(false));
        for &signal in &watched {
            register_conditional_default(signal, Arc::clone(&has_ended))?;
        }
        let mut signals = SignalsInfo::<WithRawSiginfo>::new(watched.iter().chain(&[SIGCHLD]))?;
        let mut child = command.spawn()?;
        if ignores_hangup.is_none() {
            signals.add_signal(SIGHUP)?;
        }
        let mut received = Vec::new();
        let status = loop {
            if let Some(status) = child.try_wait()? {
                break status;
            }
            for info in signals.wait().filter(|info| info.si_signo != SIGCHLD) {
                received.push(info.si_signo);
                // One from the terminal has a positive code, and has reached the whole process group already.
                if info.si_code <= 0
                    && let Some(signal) = Signal::from_named_raw(info.si_signo)
                {
                    let _ = kill_process(Pid::from_child(&child), signal);
                }
            }
        };
        has_ended.store(true, Ordering::SeqCst);
        received.extend(signals.pending().map(|info| info.si_signo).filter(|&signal| signal != SIGCHLD));
        let code =
            status.code().or(status.signal().map(|signal| i32::from(SIGNAL_BASE) + signal)).unwrap_or(1);
        // A JVM answers SIGQUIT with a dump of its threads, and goes on.
        let is_harmless = |signal: &i32| code == 0 && (*signal == SIGQUIT || !watched.contains(signal));
        Ok(Ending { code: code as u8, interrupted: !received.iter().all(is_harmless) })
    }

    /// Whether this process ignores SIGHUP. Only Linux tells.
    fn ignores_hangup() -> Option<bool> {
        let status = std::fs::read_to_string("/proc/self/status").ok()?;
        let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?;
        Some(u64::from_str_radix(mask.trim(), 16).ok()? & (1 << (SIGHUP - 1)) != 0)
    }

    /// False for every file of a volume that is mounted `noexec`, from which no library loads either.
    pub fn may_execute(file: &Path) -> bool {
        access(file, Access::EXEC_OK).is_ok()
    }
}

#[cfg(windows)]
mod system {
    use std::io;
    use std::path::Path;
    use std::process::Command;
    use std::sync::Arc;
    use std::sync::atomic::{AtomicBool, Ordering};

    use super::Ending;

    /// Runs a command to its end. Ctrl-C reaches the command too, and ducat stays to store what it covered.
    pub fn run_to_end(command: &mut Command) -> io::Result<Ending> {
        let interrupted = Arc::new(AtomicBool::new(false));
        signal_hook::flag::register(signal_hook::consts::SIGINT, Arc::clone(&interrupted))?;
        let code = command.status()?.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(1);
        Ok(Ending { code, interrupted: interrupted.load(Ordering::Relaxed) })
    }

    pub fn may_execute(_file: &Path) -> bool {
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_signal_or_a_timeout_cuts_a_command_short() {
        let reason = |code, interrupted| Ending { code, interrupted }.cut_short();
        assert_eq!([0, 1, 128, 255].map(|code| reason(code, false)), [None, None, None, None]);
        assert_eq!(reason(137, false).unwrap(), "signal 9 ended the command.");
        assert_eq!(reason(124, false).unwrap(), "the command timed out, with code 124.");
        assert_eq!(reason(0, true).unwrap(), "it was interrupted.");
    }
}
