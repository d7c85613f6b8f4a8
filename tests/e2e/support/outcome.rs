//! Runs a process and checks how it ended.

use std::process::Command;

#[derive(Debug)]
pub struct Outcome {
    /// As a shell reports it.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

pub trait Run {
    fn run(&mut self) -> Outcome;
}

impl Run for Command {
    fn run(&mut self) -> Outcome {
        let output = self.output().unwrap_or_else(|error| panic!("cannot start {self:?}: {error}"));
        #[cfg(unix)]
        let signal = std::os::unix::process::ExitStatusExt::signal(&output.status);
        #[cfg(not(unix))]
        let signal = Some(0);
        Outcome {
            code: output.status.code().unwrap_or_else(|| 128 + signal.unwrap()),
            stdout: String::from_utf8_lossy(&output.stdout).into(),
            stderr: String::from_utf8_lossy(&output.stderr).into(),
        }
    }
}

impl Outcome {
    #[track_caller]
    pub fn succeeds(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        assert!(!self.stderr.contains("ducat: internal error"), "{}", self.stderr);
        self
    }

    /// Checks stderr.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "expected {text:?} in stderr:\n{}", self.stderr);
        self
    }

    /// Checks stdout.
    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "expected {text:?} in stdout:\n{}", self.stdout);
        self
    }
}
