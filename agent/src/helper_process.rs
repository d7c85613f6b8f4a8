//! Does heavy work in a copy of the JVM's process, so that the JVM neither keeps its memory nor is killed for it.

/// Why some work was not done there.
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub enum Failure {
    NotStarted,
    /// The process was killed, or the work failed.
    Unfinished,
}

/// Waits for `work`, which says whether it has succeeded. It has no open file, and can leave results only in new ones.
/// It must not call the JVM, or take a lock that another thread may hold.
#[cfg(target_os = "linux")]
pub fn run(work: impl FnOnce() -> bool) -> Result<(), Failure> {
    // SAFETY: the C library's allocator works in the copy, which never returns into the JVM.
    unsafe {
        let jvm = libc::getpid();
        let helper = libc::fork();
        if helper == 0 {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
            let is_done = libc::getppid() == jvm
                && crate::jvm::guarded(|| {
                    let_go_of_jvm();
                    work()
                });
            libc::_exit((!is_done).into());
        }
        if helper < 0 {
            return Err(Failure::NotStarted);
        }
        let mut status = 0;
        while libc::waitpid(helper, &mut status, 0) < 0
            && std::io::Error::last_os_error().kind() == std::io::ErrorKind::Interrupted
        {}
        if status == 0 { Ok(()) } else { Err(Failure::Unfinished) }
    }
}

#[cfg(not(target_os = "linux"))]
pub fn run(_: impl FnOnce() -> bool) -> Result<(), Failure> {
    Err(Failure::NotStarted)
}

/// Drops the JVM's signal handlers, and closes its files: a pipe or a port must close when the program closes it.
///
/// # Safety
/// Nothing uses those files afterwards.
#[cfg(target_os = "linux")]
unsafe fn let_go_of_jvm() {
    let files = ducat_project::entries_of("/proc/self/fd".as_ref());
    let descriptors = files.iter().filter_map(|file| file.file_name()?.to_str()?.parse().ok());
    // SAFETY: as the caller says.
    unsafe {
        for descriptor in descriptors.filter(|&descriptor| descriptor > libc::STDERR_FILENO) {
            libc::close(descriptor);
        }
        for signal in 1..libc::SIGSYS {
            libc::signal(signal, libc::SIG_DFL);
        }
    }
}
