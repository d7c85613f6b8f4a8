//! Runs programs in a JVM, and starts another when one of them stops it.
//!
//! The JVM has the agent in it, so each step comes back with the facts that its probes proved. The Java side is in
//! `java-harness/explorer`.

mod facts;
mod jvm;
mod launch;
mod process_group;
mod stopwatch;
mod trial;
mod wire;

pub use facts::{FactId, Facts, PlacedFact};
pub use launch::Launch;
pub use trial::{FieldValue, Halt, Halted, Observe, Shape, StepResult, Trial, is_partial};

use std::collections::BTreeSet;
use std::io;
use std::path::Path;
use std::rc::Rc;
use std::time::{Duration, Instant};

use ducat_collector::{Session, Store};
use ducat_data::{AgentConfig, ExecutionData, ScopeSet};
use rustc_hash::FxHashSet;
use tempfile::TempDir;

use crate::expression::{Expression, Program};
use crate::types::{Description, OperationId, TypeId, Types};
use crate::{Error, Result};
use jvm::{Jvm, NoAnswer};
use wire::{Answer, Command, Request};

const JAR: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/explorer.jar"));

/// A call that takes longer counts as hanging. Like all limits on a call, it leaves out the time that the JVM waits
/// for a processor.
pub const CALL_LIMIT: Duration = Duration::from_secs(2);

/// Loading a class can load hundreds.
const LOADING_LIMIT: Duration = Duration::from_secs(30);

/// An answer that comes so soon after the deadline is still taken.
const GRACE: Duration = Duration::from_millis(500);

pub struct Executor {
    pub launch: Launch,
    pub types: Types,
    pub facts: Facts,
    /// The fields that are no part of a state, since they differ when the same calls are repeated.
    pub unstable_fields: BTreeSet<String>,
    /// Programs that are still running then are given up.
    pub deadline: Option<Instant>,
    /// How long a step of a program may take.
    pub call_limit: Duration,
    config: AgentConfig,
    package: String,
    running: Option<RunningJvm>,
    /// The agent's session for each JVM so far.
    sessions: Vec<Session>,
    /// It is declared after the JVM, which must have ended before the folder is removed.
    folder: TempDir,
}

struct RunningJvm {
    jvm: Jvm,
    known_operations: FxHashSet<OperationId>,
}

impl Executor {
    /// Calls are made as if from `package`. The first request starts a JVM.
    pub fn new(launch: Launch, config: AgentConfig, package: &str) -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("ducat-explorer-").tempdir();
        let folder = folder.map_err(Error::io("make a scratch folder"))?;
        std::fs::write(folder.path().join("explorer.jar"), JAR).map_err(Error::io("unpack the explorer"))?;
        Ok(Self {
            launch,
            types: Types::new(),
            facts: Facts::default(),
            unstable_fields: BTreeSet::new(),
            deadline: None,
            call_limit: CALL_LIMIT,
            config,
            package: package.into(),
            running: None,
            sessions: Vec::new(),
            folder,
        })
    }

    /// A scratch folder, which is removed at the end.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// How much longer the last request took because the machine was busy.
    pub fn time_lost(&self) -> Duration {
        self.running.as_ref().map_or(Duration::ZERO, |running| running.jvm.time_lost)
    }

    /// The next request gets a new JVM.
    pub fn restart(&mut self) {
        self.running = None;
    }

    /// Has the JVM record these scopes from now on.
    pub fn use_scopes(&mut self, scopes: ScopeSet) {
        if self.config.scopes != scopes {
            self.config.scopes = scopes;
            self.restart();
        }
    }

    /// The classes that the JVMs have loaded, and what ran in them.
    pub fn coverage(&self) -> Result<ExecutionData> {
        let mut coverage = ExecutionData::default();
        for session in &self.sessions {
            session.collect(&mut coverage)?;
        }
        Ok(coverage)
    }

    fn start_jvm(&mut self) -> Result<RunningJvm> {
        let folder = self.folder().join(self.sessions.len().to_string());
        let session = Store::at(folder.clone()).start_agent(&self.config.project)?;
        session.configure(&self.config)?;
        let mut java = self.launch.tool("java");
        java.env("CLASSPATH", self.launch.joined_class_path(&[self.folder().join("explorer.jar")])?);
        java.arg((self.launch.agent_option)(&session).map_err(Error::io("unpack the agent"))?);
        java.args(&self.launch.options);
        self.facts.follow(session.clone());
        self.sessions.push(session);
        let jvm = Jvm::start(java, &folder, &self.package)?;
        Ok(RunningJvm { jvm, known_operations: FxHashSet::default() })
    }

    /// The outer error is ducat's own. The inner one is the fault of the class, and only ends this JVM.
    fn ask<T>(
        &mut self,
        command: Command,
        write: impl FnOnce(&mut Request),
        read: impl FnOnce(&mut Answer) -> io::Result<T>,
    ) -> Result<Result<T, NoAnswer>> {
        let mut running = match self.running.take() {
            Some(running) => running,
            None => self.start_jvm()?,
        };
        let mut request = Request::new(command, &self.types, &mut running.known_operations);
        if command != Command::Describe {
            request.count(self.unstable_fields.len());
            for field in &self.unstable_fields {
                request.text(field);
            }
        }
        write(&mut request);

        let (call_limit, deadline) = match command {
            Command::Describe => (LOADING_LIMIT, None),
            Command::Run => (self.call_limit, self.deadline),
            Command::Inspect => (CALL_LIMIT, None),
        };
        let is_interrupted = self.launch.is_interrupted;
        let gives_up =
            || is_interrupted() || deadline.is_some_and(|deadline| Instant::now() > deadline + GRACE);
        let bytes = match running.jvm.ask(&request.bytes, call_limit, gives_up) {
            _ if is_interrupted() => return Err(Error::Interrupted),
            Ok(bytes) => bytes,
            Err(no_answer) => return Ok(Err(no_answer)),
        };
        self.running = Some(running);
        let answer = read(&mut Answer { bytes: &bytes, types: &mut self.types, facts: &mut self.facts });
        answer.map(Ok).map_err(Error::io("read the explorer's answer"))
    }

    /// This loads the class, and does not initialise it.
    pub fn describe(&mut self, class: TypeId) -> Result<Rc<Description>> {
        if let Some(known) = self.types.description(class) {
            return Ok(known.clone());
        }
        let answer =
            self.ask(Command::Describe, |request| request.class(class), |answer| answer.description(class))?;
        let description = answer.unwrap_or_else(|NoAnswer { reason, .. }| Description {
            problem: Some(format!("loading it {reason}")),
            ..Description::default()
        });
        Ok(self.types.add_description(class, description))
    }

    /// Runs each program after the prefix, whose steps come first in its numbering.
    ///
    /// When a program stops the JVM, the others are run again in a new one. Before that, `is_worth_running` is given
    /// the trials so far and the position of each other program. One that it refuses gets an empty trial.
    pub fn run_with_retries(
        &mut self,
        prefix: &[Expression],
        programs: &[impl AsRef<[Expression]>],
        observe: Observe,
        mut is_worth_running: impl FnMut(&[Trial], usize) -> bool,
    ) -> Result<Vec<Trial>> {
        let mut trials = vec![Trial::default(); programs.len()];
        let mut waiting = Vec::from_iter(0..programs.len());
        while !waiting.is_empty() {
            let write = |request: &mut Request| {
                request.expressions(prefix);
                request.flag(observe.shapes);
                request.flag(observe.values);
                request.count(waiting.len());
                for &position in &waiting {
                    request.expressions(programs[position].as_ref());
                }
            };
            let read = |answer: &mut Answer| {
                for &position in &waiting {
                    trials[position] = answer.trial()?;
                }
                Ok(())
            };
            match self.ask(Command::Run, write, read)? {
                Err(NoAnswer { reason, running: Some(running) }) if running.program < waiting.len() => {
                    let culprit = waiting.remove(running.program);
                    trials[culprit].halted = Some(Halted { step: running.step, reason });
                    waiting.retain(|&position| is_worth_running(&trials, position));
                }
                // Either all have run, or no one program is to blame.
                _ => break,
            }
        }
        Ok(trials)
    }

    /// Runs each program after the prefix. Once an operation has halted, the other programs that call it are given up,
    /// since each halt can take seconds.
    pub fn run(
        &mut self,
        prefix: &[Expression],
        programs: &[Program],
        observe: Observe,
    ) -> Result<Vec<Trial>> {
        self.run_with_retries(prefix, programs, observe, |trials, position| {
            let halted_steps =
                trials.iter().zip(programs).filter_map(|(trial, program)| program.get(trial.halted?.step));
            let mut halted = halted_steps.map(Expression::operation);
            halted.all(|halted| programs[position].iter().all(|step| step.operation() != halted))
        })
    }

    /// Runs each call by itself, as a program of one step.
    pub fn run_each(&mut self, calls: &[Expression], observe: Observe) -> Result<Vec<Trial>> {
        let programs: Vec<_> = calls.iter().map(|call| vec![call.clone()]).collect();
        self.run(&[], &programs, observe)
    }

    /// The fields of a program's subject. If that has not got the expected shape, this looks for unstable fields.
    pub fn inspect(&mut self, program: &[Expression], expected: Shape) -> Result<Vec<FieldValue>> {
        let write = |request: &mut Request| {
            request.expressions(program);
            request.long(expected);
        };
        let read = |answer: &mut Answer| Ok((answer.list(Answer::text)?, answer.list(Answer::field_value)?));
        let (unstable_fields, values) = self.ask(Command::Inspect, write, read)?.unwrap_or_default();
        self.unstable_fields.extend(unstable_fields);
        Ok(values)
    }
}
