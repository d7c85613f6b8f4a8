//! Puts off the end that a signal asks for, so that the explorer's processes and files go first.

use std::io;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, OnceLock};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

/// The signal that has come, or 0.
static SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// Whether a signal ends ducat at once. It is there once the handlers are, which cannot be taken back.
static IS_FATAL: OnceLock<Arc<AtomicBool>> = OnceLock::new();

/// While it lives a signal is only noted. That takes effect when it is dropped.
pub(super) struct DeferredSignals {
    is_fatal: &'static AtomicBool,
}

impl DeferredSignals {
    pub fn start() -> io::Result<Self> {
        let is_first = IS_FATAL.get().is_none();
        let is_fatal = IS_FATAL.get_or_init(Arc::default);
        if is_first {
            for signal in ending_signals() {
                flag::register_conditional_default(signal, Arc::clone(is_fatal))?;
                flag::register_usize(signal, Arc::clone(&SIGNAL), signal as usize)?;
            }
        }
        is_fatal.store(false, Ordering::SeqCst);
        Ok(Self { is_fatal })
    }

    pub fn is_interrupted() -> bool {
        SIGNAL.load(Ordering::SeqCst) != 0
    }
}

impl Drop for DeferredSignals {
    fn drop(&mut self) {
        self.is_fatal.store(true, Ordering::SeqCst);
        if Self::is_interrupted() {
            let _ = low_level::emulate_default_handler(SIGNAL.load(Ordering::SeqCst) as i32);
        }
    }
}

#[cfg(unix)]
fn ending_signals() -> Vec<i32> {
    use signal_hook::consts::{SIGHUP, SIGQUIT};

    let mut signals = vec![SIGINT, SIGTERM, SIGQUIT];
    // A handler would undo `nohup`.
    if !is_ignored(SIGHUP) {
        signals.push(SIGHUP);
    }
    signals
}

#[cfg(not(unix))]
fn ending_signals() -> Vec<i32> {
    vec![SIGINT, SIGTERM]
}

/// Whether this process ignores a signal. A child inherits that, so it survives only such a signal.
#[cfg(unix)]
fn is_ignored(signal: i32) -> bool {
    let mut shell = std::process::Command::new("/bin/sh");
    shell.args(["-c", &format!("kill -{signal} $$")]).output().is_ok_and(|output| output.status.success())
}
