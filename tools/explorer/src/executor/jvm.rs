//! One JVM: starts it, talks to it, and finds out why it stopped answering.
//!
//! Requests and answers go over a socket. Meanwhile the JVM writes its *pulse* to a file, which says what call it is
//! in. A pulse that stands still means that the call hangs, and the last pulse tells which call ended the JVM.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use byteorder::{BE, ByteOrder};

use super::process_group::ProcessGroup;
use super::stopwatch::Stopwatch;
use super::trial::Halt;
use crate::{Error, Result};

const START_LIMIT: Duration = Duration::from_secs(60);
const EXIT_LIMIT: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(100);

const OPTIONS: [&str; 6] = [
    "-ea",
    "-Xmx512m",
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    "-XX:-OmitStackTraceInFastThrow",
    "-Djava.awt.headless=true",
];

/// Each message of the JVM starts with its length.
const LENGTH_BYTES: usize = 4;

pub struct Jvm {
    processes: ProcessGroup,
    socket: TcpStream,
    pulse_file: PathBuf,
    /// How much longer the last request took because the machine was busy.
    pub time_lost: Duration,
}

/// The JVM has not answered, and is of no more use.
pub struct NoAnswer {
    pub reason: Halt,
    /// `None` if it was at other work, or was given up for another reason than a call.
    pub running: Option<RunningStep>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct RunningStep {
    /// The position of the program in the request.
    pub program: usize,
    pub step: usize,
}

/// The contents of the file that `Pulse.java` writes.
#[derive(Clone, Copy, PartialEq)]
struct Pulse {
    beats: i32,
    running: Option<RunningStep>,
    is_out_of_memory: bool,
}

impl Pulse {
    const BYTES: usize = 16;

    fn read(file: &Path) -> Self {
        let mut bytes = fs::read(file).unwrap_or_default();
        bytes.resize(Self::BYTES, 0);
        let [beats, program, step, is_out_of_memory] = [0, 4, 8, 12].map(|at| BE::read_i32(&bytes[at..]));
        let running =
            usize::try_from(program).ok().map(|program| RunningStep { program, step: step as usize });
        Self { beats, running, is_out_of_memory: is_out_of_memory != 0 }
    }
}

impl Jvm {
    /// `java` has its class path and its agent. It gets a part of `folder` for its home, its work and its temporary
    /// files. Its calls are made as if from `package`.
    pub fn start(java: Command, folder: &Path, package: &str) -> Result<Self> {
        let (mut processes, listener) = spawn(java, folder, package)
            .map_err(Error::io("start java. Put a JDK on the PATH, or set JAVA_HOME"))?;
        match accept(&mut processes.leader, &listener) {
            Ok(socket) => {
                Ok(Self { processes, socket, pulse_file: folder.join("pulse"), time_lost: Duration::ZERO })
            }
            Err(error) => {
                drop(processes);
                let log = fs::read(folder.join("log")).unwrap_or_default();
                let said = Vec::from_iter(String::from_utf8_lossy(&log).lines().take(3)).join(" ");
                Err(Error::Unusable(format!("the explorer's JVM did not start: {error}. {said}")))
            }
        }
    }

    /// Waits for the answer as long as no call takes more than `call_limit`, and `gives_up` does not hold.
    pub fn ask(
        &mut self,
        request: &[u8],
        call_limit: Duration,
        gives_up: impl Fn() -> bool,
    ) -> Result<Vec<u8>, NoAnswer> {
        self.time_lost = Duration::ZERO;
        if self.socket.write_all(request).is_err() {
            return Err(self.await_exit());
        }
        let mut answer = Vec::new();
        let mut buffer = vec![0; 1 << 16];
        // Most answers come before the first poll, and need no watch.
        let mut watch = None;
        while !is_complete(&answer) {
            match self.socket.read(&mut buffer) {
                Ok(count) if count > 0 => answer.extend(&buffer[..count]),
                Err(error) if is_silence(&error) => {
                    if gives_up() {
                        return Err(NoAnswer { reason: Halt::Hangs, running: None });
                    }
                    let pulse = Pulse::read(&self.pulse_file);
                    let watch = watch.get_or_insert_with(|| Watch::start(self.processes.leader.id(), pulse));
                    self.time_lost = watch.request.lost();
                    if watch.time_of_call(pulse) > call_limit {
                        return Err(self.no_answer(Halt::Hangs));
                    }
                }
                _ => return Err(self.await_exit()),
            }
        }
        Ok(answer.split_off(LENGTH_BYTES))
    }

    /// For a JVM that has closed its socket.
    fn await_exit(&mut self) -> NoAnswer {
        let stopwatch = Stopwatch::start(self.processes.leader.id());
        while stopwatch.elapsed() < EXIT_LIMIT {
            std::thread::sleep(POLL / 10);
            if let Ok(Some(status)) = self.processes.leader.try_wait() {
                return self.no_answer(status.code().map_or(Halt::Crashes, Halt::Exits));
            }
        }
        self.no_answer(Halt::Crashes)
    }

    fn no_answer(&self, reason: Halt) -> NoAnswer {
        let Pulse { running, is_out_of_memory, .. } = Pulse::read(&self.pulse_file);
        NoAnswer { reason: if is_out_of_memory { Halt::OutOfMemory } else { reason }, running }
    }
}

/// Times a request that is slow to be answered, and the call that it is at.
struct Watch {
    process: u32,
    request: Stopwatch,
    call: Stopwatch,
    last_pulse: Pulse,
}

impl Watch {
    fn start(process: u32, pulse: Pulse) -> Self {
        Self {
            process,
            request: Stopwatch::start(process),
            call: Stopwatch::start(process),
            last_pulse: pulse,
        }
    }

    /// How long the pulse has been this one.
    fn time_of_call(&mut self, pulse: Pulse) -> Duration {
        if pulse != self.last_pulse {
            self.last_pulse = pulse;
            self.call = Stopwatch::start(self.process);
        }
        self.call.elapsed()
    }
}

fn is_complete(message: &[u8]) -> bool {
    message.len() >= LENGTH_BYTES && message.len() - LENGTH_BYTES == BE::read_u32(message) as usize
}

fn is_silence(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted)
}

/// Gives the JVM, and the listener that it will connect to.
fn spawn(mut java: Command, folder: &Path, package: &str) -> io::Result<(ProcessGroup, TcpListener)> {
    let work = folder.join("scratch").join("work");
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    fs::create_dir_all(&work)?;
    fs::write(folder.join("pulse"), [0; Pulse::BYTES])?;
    for property in ["user.home", "java.io.tmpdir"] {
        let mut option = OsString::from(format!("-D{property}="));
        option.push(&work);
        java.arg(option);
    }
    java.args(OPTIONS).arg("ducat.explorer.Main");
    java.arg(listener.local_addr()?.port().to_string()).arg(folder.join("pulse")).arg(package);
    let log = File::create(folder.join("log"))?;
    java.current_dir(work).stdin(Stdio::piped()).stdout(log.try_clone()?).stderr(log);
    Ok((ProcessGroup::spawn(&mut java)?, listener))
}

/// Any local process can connect, so the JVM has to repeat what it was told on its stdin.
fn accept(child: &mut Child, listener: &TcpListener) -> io::Result<TcpStream> {
    let password = fastrand::u64(..).to_be_bytes();
    let started = Instant::now();
    child.stdin.as_mut().ok_or(ErrorKind::BrokenPipe)?.write_all(&password)?;
    listener.set_nonblocking(true)?;
    while started.elapsed() < START_LIMIT {
        if let Ok((mut socket, _)) = listener.accept() {
            let mut greeting = [0; LENGTH_BYTES + size_of::<u64>()];
            socket.set_nonblocking(false)?;
            socket.set_read_timeout(Some(START_LIMIT))?;
            if socket.read_exact(&mut greeting).is_ok() && greeting[LENGTH_BYTES..] == password {
                socket.set_nodelay(true)?;
                socket.set_read_timeout(Some(POLL))?;
                return Ok(socket);
            }
        }
        if let Some(status) = child.try_wait()? {
            return Err(io::Error::other(status.to_string()));
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    Err(ErrorKind::TimedOut.into())
}
