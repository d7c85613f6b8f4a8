//! One JVM of the explorer: starts it, talks to it, and finds out why it stopped answering.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use byteorder::{BE, ByteOrder};
use ducat_collector::Session;

use super::process_group::Family;
use super::stopwatch::Stopwatch;
use crate::{Error, Result};

/// How long one call may take, by a [`Stopwatch`].
pub const CALL_LIMIT: Duration = Duration::from_secs(2);
const START_LIMIT: Duration = Duration::from_secs(60);
const POLL: Duration = Duration::from_millis(100);

const OPTIONS: [&str; 5] =
    ["-ea", "-Xmx512m", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Djava.awt.headless=true"];

type AgentOption = Box<dyn Fn(&Session) -> io::Result<String> + Send + Sync>;

/// How to start the explorer.
pub struct Launch {
    /// The JDK, or `None` for the tools on the PATH.
    pub java_home: Option<PathBuf>,
    pub class_path: Vec<PathBuf>,
    /// A load-time weaver, for one.
    pub options: Vec<OsString>,
    /// Words the JVM option that makes the agent record into a session.
    pub agent_option: AgentOption,
    /// Once this holds, all work fails with [`Error::Interrupted`].
    pub is_interrupted: fn() -> bool,
}

/// Why a call did not end.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Halt {
    Hangs,
    Exits(Option<i32>),
    OutOfMemory,
}

pub struct Death {
    pub halt: Halt,
    /// The trial and its step, unless it was at other work.
    pub place: Option<(usize, usize)>,
}

pub struct Process {
    jvm: Family,
    socket: TcpStream,
    folder: PathBuf,
    /// How much longer the last request took because the machine was busy.
    pub time_lost: Duration,
}

impl Launch {
    pub fn tool(&self, name: &str) -> Command {
        let file = format!("{name}{}", std::env::consts::EXE_SUFFIX);
        // Java 8 has its runtime in a folder of the JDK.
        let homes = self.java_home.iter().flat_map(|home| home.ancestors().take(2));
        let found = homes.map(|home| home.join("bin").join(&file)).find(|path| path.is_file());
        let mut command = Command::new(found.unwrap_or(name.into()));
        command.env_remove("JAVA_TOOL_OPTIONS");
        command
    }

    pub(crate) fn joined_class_path(&self, more: &[PathBuf]) -> Result<OsString> {
        let joined = std::env::join_paths(self.class_path.iter().chain(more));
        joined.map_err(|error| Error::Unusable(format!("cannot pass the class path on: {error}.")))
    }
}

impl std::fmt::Display for Halt {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Hangs => write!(out, "hangs"),
            Self::Exits(Some(code)) => write!(out, "exits with code {code}"),
            Self::Exits(None) => write!(out, "crashes the JVM"),
            Self::OutOfMemory => write!(out, "runs out of memory"),
        }
    }
}

impl Process {
    /// `java` has its class path and its agent. It gets a part of `folder` for its home, its work and its
    /// temporary files.
    pub fn start(mut java: Command, folder: &Path, package: &str) -> Result<Self> {
        let mut spawn = || {
            let work = folder.join("scratch").join("work");
            let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
            fs::create_dir_all(&work)?;
            fs::write(folder.join("pulse"), [0; 16])?;
            for property in ["user.home", "java.io.tmpdir"] {
                java.arg([format!("-D{property}=").as_ref(), work.as_os_str()].join("".as_ref()));
            }
            java.args(OPTIONS).args(["ducat.explorer.Main", &listener.local_addr()?.port().to_string()]);
            java.arg(folder.join("pulse")).arg(package).current_dir(work).stdin(Stdio::piped());
            let log = File::create(folder.join("log"))?;
            io::Result::Ok((Family::spawn(java.stdout(log.try_clone()?).stderr(log))?, listener))
        };
        let (mut jvm, listener) =
            spawn().map_err(Error::io("start java. Put a JDK on the PATH, or set JAVA_HOME"))?;
        match accept(&mut jvm.head, &listener) {
            Ok(socket) => Ok(Self { jvm, socket, folder: folder.into(), time_lost: Duration::ZERO }),
            Err(error) => {
                drop(jvm);
                let log = fs::read(folder.join("log")).unwrap_or_default();
                let said =
                    Vec::from_iter(String::from_utf8_lossy(&log).lines().take(3).map(String::from)).join(" ");
                Err(Error::Unusable(format!("the explorer's JVM did not start: {error}. {said}")))
            }
        }
    }

    /// Waits for as long as each call takes no more than `limit`, and `gives_up` does not hold.
    pub fn ask(
        &mut self,
        request: &[u8],
        limit: Duration,
        gives_up: impl Fn() -> bool,
    ) -> std::result::Result<Vec<u8>, Death> {
        let mut answer = Vec::new();
        let mut buffer = vec![0; 1 << 16];
        // Most answers come before the first poll, and need no stopwatch.
        let mut request_time = None;
        let mut running_call = None;
        self.time_lost = Duration::ZERO;
        let mut is_alive = self.socket.write_all(request).is_ok();
        while is_alive {
            match self.socket.read(&mut buffer) {
                Ok(count) if count > 0 => answer.extend(&buffer[..count]),
                Err(error)
                    if matches!(
                        error.kind(),
                        ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted
                    ) =>
                {
                    if gives_up() {
                        return Err(Death { halt: Halt::Hangs, place: None });
                    }
                    let start = || Stopwatch::start(self.jvm.head.id());
                    self.time_lost = request_time.get_or_insert_with(start).lost();
                    let pulse = self.pulse();
                    running_call.take_if(|(last_pulse, _)| *last_pulse != pulse);
                    let (_, call_time) = running_call.get_or_insert_with(|| (pulse, start()));
                    if call_time.elapsed() > limit {
                        return Err(self.death(Halt::Hangs));
                    }
                }
                _ => is_alive = false,
            }
            if answer.len() >= 4 && answer.len() - 4 == BE::read_u32(&answer) as usize {
                return Ok(answer.split_off(4));
            }
        }
        let code = self.exit_code();
        Err(self.death(Halt::Exits(code)))
    }

    /// Waits for a JVM that has closed its socket. `None` if it was killed, or does not end.
    fn exit_code(&mut self) -> Option<i32> {
        let stopwatch = Stopwatch::start(self.jvm.head.id());
        while stopwatch.elapsed() < CALL_LIMIT {
            std::thread::sleep(POLL / 10);
            if let Ok(Some(status)) = self.jvm.head.try_wait() {
                return status.code();
            }
        }
        None
    }

    /// As `Pulse.java` writes it.
    fn pulse(&self) -> Vec<u8> {
        let mut pulse = fs::read(self.folder.join("pulse")).unwrap_or_default();
        pulse.resize(16, 0);
        pulse
    }

    fn death(&self, halt: Halt) -> Death {
        let pulse = self.pulse();
        let [trial, step, is_out_of_memory] = [4, 8, 12].map(|at| BE::read_i32(&pulse[at..]));
        Death {
            halt: if is_out_of_memory != 0 { Halt::OutOfMemory } else { halt },
            place: usize::try_from(trial).ok().map(|trial| (trial, step as usize)),
        }
    }
}

/// Any local process can connect, so the JVM has to repeat what it was told on its stdin.
fn accept(child: &mut Child, listener: &TcpListener) -> io::Result<TcpStream> {
    let password = fastrand::u64(..).to_be_bytes();
    let started = Instant::now();
    child.stdin.as_mut().ok_or(ErrorKind::BrokenPipe)?.write_all(&password)?;
    listener.set_nonblocking(true)?;
    while started.elapsed() < START_LIMIT {
        if let Ok((mut socket, _)) = listener.accept() {
            let mut greeting = [0; 12];
            socket.set_nonblocking(false)?;
            socket.set_read_timeout(Some(START_LIMIT))?;
            if socket.read_exact(&mut greeting).is_ok() && greeting[4..] == password {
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
