//! javac in a JVM that all tests share, since starting it takes far longer than most of their sources do.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{ChildStdin, ChildStdout, Stdio};
use std::sync::{Arc, Mutex};

use super::{Jdk, Outcome, Run, SHORT_LIVED, cached, files_under, path_list, repository};

const OPTIONS_WITH_PATHS: [&str; 3] = ["-cp", "-d", "-processorpath"];

/// One for each JDK. They end when their input does, which is when this process ends.
static SERVERS: Mutex<BTreeMap<Jdk, Arc<Mutex<Server>>>> = Mutex::new(BTreeMap::new());

/// A call of javac, which is put together as a [`std::process::Command`] is.
pub struct Javac {
    jdk: Jdk,
    folder: PathBuf,
    arguments: Vec<OsString>,
}

/// A running `tests/tools/compiler`.
struct Server {
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
}

impl Javac {
    pub fn of(jdk: &Jdk) -> Self {
        Self { jdk: jdk.clone(), folder: std::env::current_dir().unwrap(), arguments: Vec::new() }
    }

    pub fn current_dir(&mut self, folder: impl AsRef<Path>) -> &mut Self {
        self.folder = folder.as_ref().into();
        self
    }

    pub fn arg(&mut self, argument: impl AsRef<OsStr>) -> &mut Self {
        self.args([argument])
    }

    pub fn args(&mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> &mut Self {
        self.arguments.extend(arguments.into_iter().map(|argument| argument.as_ref().into()));
        self
    }

    /// The server runs in another folder, and has no launcher to expand a `*` in a class path.
    fn absolute_arguments(&self) -> Vec<String> {
        let expand = |path: PathBuf| match path.parent() {
            Some(folder) if path.ends_with("*") => files_under(&self.folder.join(folder), "jar"),
            _ => vec![self.folder.join(path)],
        };
        // A later `-cp` replaces this default.
        let mut absolute = vec!["-cp".to_owned(), self.folder.to_str().unwrap().into()];
        for argument in self.arguments.iter().map(|argument| argument.to_str().unwrap()) {
            absolute.push(if OPTIONS_WITH_PATHS.contains(&absolute.last().unwrap().as_str()) {
                path_list(&Vec::from_iter(std::env::split_paths(argument).flat_map(expand)))
            } else if argument.ends_with(".java") {
                self.folder.join(argument).to_str().unwrap().into()
            } else {
                argument.into()
            });
        }
        absolute
    }
}

impl Run for Javac {
    fn run(&mut self) -> Outcome {
        let request = self.absolute_arguments().join("\0") + "\n";
        let start = |jdk: &Jdk| Arc::new(Mutex::new(Server::start(jdk)));
        let server = SERVERS.lock().unwrap().entry(self.jdk.clone()).or_insert_with_key(start).clone();
        let mut server = server.lock().unwrap();
        server.requests.write_all(request.as_bytes()).unwrap();
        let mut answer = String::new();
        server.answers.read_line(&mut answer).unwrap();
        let (code, diagnostics) = answer.trim_end().split_once('\0').expect("the compiler has ended");
        Outcome {
            code: code.parse().unwrap(),
            stdout: String::new(),
            stderr: diagnostics.replace('\0', "\n"),
        }
    }
}

impl Server {
    #[expect(clippy::zombie_processes, reason = "it serves until this process ends")]
    fn start(jdk: &Jdk) -> Self {
        let source = repository("tests/tools/compiler/Compiler.java");
        let classes = cached(&fs::read_to_string(&source).unwrap(), |classes| {
            let mut javac = Jdk::default().tool("javac");
            javac.args(["--release", "8", "-Xlint:all,-options", "-Werror", "-d"]);
            javac.arg(classes).arg(&source).run().succeeds();
        });
        let mut java = jdk.tool("java");
        java.args(SHORT_LIVED.split(' ')).arg("-cp").arg(classes).arg("Compiler").env("LC_ALL", "C.UTF-8");
        let mut child = java.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { requests: child.stdin.take().unwrap(), answers: BufReader::new(child.stdout.take().unwrap()) }
    }
}
