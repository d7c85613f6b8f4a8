//! Runs whole suites without ducat, to learn which test classes a fault fails.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use crate::suites::{LEFT_OUT, Suite};
use crate::support::{compiled_tool, files_under, maven, path_list};

/// It hashes large files for as long as the rest of its suite takes.
const TOO_SLOW: &str = ".*MessageDigestAlgorithmsTest";
const SECONDS_FOR_A_CLASS: &str = "60";

#[derive(Default)]
pub struct Verdicts {
    pub met: BTreeSet<String>,
    pub failed: BTreeSet<String>,
    /// False if a class hung or the JVM died.
    pub is_whole: bool,
}

/// A JVM that stays warm from one fault to the next.
pub struct Referee<'s> {
    suite: &'s Suite,
    jvm: Option<Child>,
}

/// Makes `java` a referee. With `is_plain` it has the project on its class path, as in a build.
pub fn add_arguments<'c>(java: &'c mut Command, suite: &Suite, is_plain: bool) -> &'c mut Command {
    let mut class_path: Vec<_> = std::env::split_paths(&suite.class_path).collect();
    class_path.retain(|entry| is_plain || entry.is_absolute());
    // Some tests ask the system class loader for their files.
    if !is_plain {
        class_path.push("src/test/resources".into());
    }
    class_path.push(compiled_tool("benches/selection", &[maven::jar(maven::JUNIT_CONSOLE)]));
    java.args(suite.arguments.iter().take_while(|argument| *argument != "-cp"));
    java.args(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", &path_list(&class_path), "Referee"]);
    java.args([&format!("{LEFT_OUT}|{TOO_SLOW}"), SECONDS_FOR_A_CLASS])
}

fn start(command: &mut Command) -> Child {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap()
}

fn round(jvm: &mut Child) -> Verdicts {
    let mut verdicts = Verdicts::default();
    jvm.stdin.as_mut().unwrap().write_all(b"\n").unwrap();
    for line in BufReader::new(jvm.stdout.as_mut().unwrap()).lines().map(Result::unwrap) {
        match line.split_once(' ') {
            Some(("met", class)) => {
                verdicts.met.insert(class.into());
            }
            Some(("failed", class)) => {
                verdicts.failed.insert(class.into());
            }
            _ if line == "end" => return Verdicts { is_whole: true, ..verdicts },
            _ => {}
        }
    }
    verdicts
}

/// One round of a command that starts a referee.
pub fn once(command: &mut Command) -> Verdicts {
    let mut jvm = start(command);
    let verdicts = round(&mut jvm);
    jvm.wait().unwrap();
    verdicts
}

impl<'s> Referee<'s> {
    pub fn new(suite: &'s Suite) -> Self {
        // They would be loaded from there, once for all rounds.
        let copies = files_under(&suite.sandbox.path("src/test/resources"), "class");
        for class in copies {
            std::fs::remove_file(class).unwrap();
        }
        Self { suite, jvm: None }
    }

    pub fn judge(&mut self) -> Verdicts {
        let new = || start(add_arguments(&mut self.suite.sandbox.tool("java"), self.suite, false));
        let verdicts = round(self.jvm.get_or_insert_with(new));
        if !verdicts.is_whole {
            self.dismiss();
        }
        verdicts
    }

    /// In a new JVM, where no earlier fault can have left anything behind.
    pub fn judge_afresh(&mut self) -> Verdicts {
        self.dismiss();
        once(add_arguments(&mut self.suite.sandbox.tool("java"), self.suite, true))
    }

    fn dismiss(&mut self) {
        // It ends with its input.
        self.jvm.take().map(|mut jvm| jvm.wait().unwrap());
    }
}

impl Drop for Referee<'_> {
    fn drop(&mut self) {
        self.dismiss();
    }
}
