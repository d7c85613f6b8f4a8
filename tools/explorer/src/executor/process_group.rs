//! A process, with those that it starts. The class under study may start one in each of thousands of calls.

use std::io;
use std::process::{Child, Command};

/// All of it ends when it is dropped. On Windows only the head does.
pub struct Family {
    pub head: Child,
}

impl Family {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        Ok(Self { head: command.spawn()? })
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        #[cfg(unix)]
        {
            use rustix::process::{Pid, Signal, kill_process_group};
            let _ = kill_process_group(Pid::from_child(&self.head), Signal::KILL);
        }
        let _ = (self.head.kill(), self.head.wait());
    }
}
