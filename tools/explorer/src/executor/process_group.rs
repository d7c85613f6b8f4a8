//! A process, with those that it starts. The class under study may start one in each of thousands of calls.

use std::io;
use std::process::{Child, Command};

/// The whole group ends when this is dropped. On Windows only the leader does.
pub struct ProcessGroup {
    pub leader: Child,
}

impl ProcessGroup {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        Ok(Self { leader: command.spawn()? })
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        #[cfg(unix)]
        {
            use rustix::process::{Pid, Signal, kill_process_group};
            let _ = kill_process_group(Pid::from_child(&self.leader), Signal::KILL);
        }
        let _ = self.leader.kill();
        let _ = self.leader.wait();
    }
}
