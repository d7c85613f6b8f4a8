//! Runs programs in the explorer's JVM, and starts another when one of them stops it.

mod facts;
mod jvm;
mod process_group;
mod stopwatch;
mod wire;

pub use facts::{FactId, Facts, PlacedFact};
pub use jvm::{Halt, Launch};

use std::collections::BTreeSet;
use std::io;
use std::path::Path;
use std::rc::Rc;
use std::time::{Duration, Instant};

use byteorder::{BE, ReadBytesExt};
use ducat_collector::{Coverage, Orders, Session, Store};
use rustc_hash::FxHashSet;
use tempfile::TempDir;

use crate::expression::{Expression, Program};
use crate::types::{Description, OperationId, TypeId, Types};
use crate::{Error, Result};
use jvm::{CALL_LIMIT, Death, Process};
use wire::{Answer, Request};

const JAR: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/explorer.jar"));

/// Loading a class can load hundreds.
const LOADING_LIMIT: Duration = Duration::from_secs(30);

/// An answer that comes so soon after the deadline is still taken.
const GRACE: Duration = Duration::from_millis(500);

/// A hash of an object graph.
pub type Shape = u64;

#[derive(Clone, Copy, Default)]
pub struct Wants {
    /// The subject's, after each step.
    pub shapes: bool,
    pub values: bool,
}

#[derive(Debug, Clone)]
pub struct Step {
    pub threw: bool,
    /// That of the result or of the exception. `None` for null and for no result.
    pub class: Option<TypeId>,
    /// The result as an expression, or the exception's message.
    pub value: Option<String>,
    /// 0 if there is no subject.
    pub shape: Shape,
    /// One may be there twice.
    pub facts: Vec<FactId>,
}

/// It ends early at a step that could not be called, or that did not end.
#[derive(Debug, Clone, Default)]
pub struct Trial {
    pub steps: Vec<Step>,
    /// With the number of that step. `steps` is then empty.
    pub halt: Option<(usize, Halt)>,
}

/// What a field of an object holds.
pub struct Field {
    pub name: String,
    pub summary: String,
    /// It names only the value's class.
    pub outline: String,
    /// Those that the summary gives away.
    pub texts: Vec<String>,
}

pub struct Explorer {
    pub launch: Launch,
    orders: Orders,
    package: String,
    pub types: Types,
    pub facts: Facts,
    /// The fields that are no part of a state, since they differ when the same calls are repeated.
    pub unstable: BTreeSet<String>,
    /// Programs that are still running then are given up.
    pub deadline: Option<Instant>,
    /// Whether a call that is only slow may be taken for one that hangs.
    pub is_impatient: bool,
    process: Option<(Process, FxHashSet<OperationId>)>,
    sessions: Vec<Session>,
    /// It comes after the process, which must have ended before it goes.
    folder: TempDir,
}

impl Explorer {
    /// Calls are made as if from `package`.
    pub fn new(launch: Launch, orders: Orders, package: &str) -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("ducat-explorer-").tempdir();
        let folder = folder.map_err(Error::io("make a scratch folder"))?;
        std::fs::write(folder.path().join("explorer.jar"), JAR).map_err(Error::io("unpack the explorer"))?;
        let (facts, unstable, deadline, is_impatient, process, sessions) = Default::default();
        let orders = Orders { is_explorer: true, ..orders };
        Ok(Self {
            launch,
            orders,
            package: package.into(),
            types: Types::new(),
            facts,
            unstable,
            deadline,
            is_impatient,
            process,
            sessions,
            folder,
        })
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// How much longer the last request took because the machine was busy.
    pub fn time_lost(&self) -> Duration {
        self.process.as_ref().map_or(Duration::ZERO, |(process, _)| process.time_lost)
    }

    /// The next request gets a new JVM.
    pub fn restart(&mut self) {
        self.process = None;
    }

    /// The classes that its JVMs have loaded, and what ran in them.
    pub fn coverage(&self) -> Result<Coverage> {
        let mut coverage = Coverage::default();
        self.sessions.iter().try_for_each(|session| session.collect(&mut coverage))?;
        Ok(coverage)
    }

    fn start(&mut self) -> Result<Process> {
        let folder = self.folder().join(self.sessions.len().to_string());
        let session = Store::at(folder.clone()).start_agent(&self.orders.project)?;
        session.order(self.orders.clone())?;
        let mut java = self.launch.tool("java");
        java.env("CLASSPATH", self.launch.joined_class_path(&[self.folder().join("explorer.jar")])?);
        java.arg((self.launch.agent_option)(&session).map_err(Error::io("unpack the agent"))?)
            .args(&self.launch.options);
        self.facts.follow(session.clone());
        self.sessions.push(session);
        Process::start(java, &folder, &self.package)
    }

    fn ask<T>(
        &mut self,
        (kind, limit): (u8, Duration),
        write: impl FnOnce(&mut Request),
        read: impl FnOnce(&mut Answer, &mut Facts) -> io::Result<T>,
    ) -> Result<std::result::Result<T, Death>> {
        let (mut process, mut known) = match self.process.take() {
            Some(running) => running,
            None => (self.start()?, FxHashSet::default()),
        };
        let mut request = Request { bytes: vec![kind], types: &self.types, known: &mut known };
        if kind != wire::DESCRIBE {
            request.count(self.unstable.len());
            for field in self.unstable.iter() {
                request.text(field);
            }
        }
        write(&mut request);
        let deadline = self.deadline.filter(|_| kind == wire::RUN);
        let is_interrupted = self.launch.is_interrupted;
        let gives_up = || is_interrupted() || deadline.is_some_and(|it| Instant::now() > it + GRACE);
        let bytes = match process.ask(&request.bytes, limit, gives_up) {
            _ if is_interrupted() => return Err(Error::Interrupted),
            Ok(bytes) => bytes,
            Err(death) => return Ok(Err(death)),
        };
        self.process = Some((process, known));
        let answer = read(&mut Answer { bytes: &bytes, types: &mut self.types }, &mut self.facts);
        answer.map(Ok).map_err(Error::io("read the explorer's answer"))
    }

    /// This loads the class, and does not initialise it.
    pub fn describe(&mut self, class: TypeId) -> Result<Rc<Description>> {
        if let Some(known) = self.types.description(class) {
            return Ok(known.clone());
        }
        let answer =
            self.ask((wire::DESCRIBE, LOADING_LIMIT), |it| it.class(class), |it, _| it.description(class))?;
        let failed = |death: Death| Description {
            problem: Some(format!("loading it {}", death.halt)),
            ..Description::default()
        };
        Ok(self.types.add_description(class, answer.unwrap_or_else(failed)))
    }

    /// Runs each program after the prefix, whose steps come first in its numbering. `tolerates` is asked after each
    /// one that stopped the JVM, and gives up those that it refuses. Their trials are empty.
    pub fn run_unless(
        &mut self,
        prefix: &[Expression],
        programs: &[impl AsRef<[Expression]>],
        wants: Wants,
        mut tolerates: impl FnMut(&[Trial], usize) -> bool,
    ) -> Result<Vec<Trial>> {
        let mut trials = vec![Trial::default(); programs.len()];
        let mut open = Vec::from_iter(0..programs.len());
        while !open.is_empty() {
            let write = |request: &mut Request| {
                request.list(prefix);
                request.bytes.extend([wants.shapes, wants.values].map(u8::from));
                request.count(open.len());
                for &at in open.iter() {
                    request.list(programs[at].as_ref());
                }
            };
            let read = |answer: &mut Answer, facts: &mut Facts| {
                open.iter().try_for_each(|&at| read_trial(answer, facts).map(|trial| trials[at] = trial))
            };
            let Err(death) = self.ask(
                (wire::RUN, if self.is_impatient { CALL_LIMIT / 5 } else { CALL_LIMIT }),
                write,
                read,
            )?
            else {
                break;
            };
            let Some((trial, step)) = death.place.filter(|place| place.0 < open.len()) else { break };
            trials[open.remove(trial)].halt = Some((step, death.halt));
            open.retain(|&at| tolerates(&trials, at));
        }
        Ok(trials)
    }

    /// After a halt it gives up the programs that have the same operation, since each halt can take seconds.
    pub fn run(&mut self, prefix: &[Expression], programs: &[Program], wants: Wants) -> Result<Vec<Trial>> {
        self.run_unless(prefix, programs, wants, |trials, at| {
            let mut halted =
                trials.iter().zip(programs).filter_map(|(trial, program)| program.get(trial.halt?.0));
            halted.all(|halted| programs[at].iter().all(|step| step.operation() != halted.operation()))
        })
    }

    /// The fields of a program's subject, in short. If that has not got this shape, it looks for unstable fields.
    pub fn inspect(&mut self, program: &[Expression], shape: Shape) -> Result<Vec<Field>> {
        let write = |request: &mut Request| {
            request.list(program);
            request.bytes.extend(shape.to_be_bytes());
        };
        let read =
            |answer: &mut Answer, _: &mut Facts| Ok((answer.list(Answer::text)?, answer.list(read_field)?));
        let (unstable, fields) = self.ask((wire::INSPECT, CALL_LIMIT), write, read)?.unwrap_or_default();
        self.unstable.extend(unstable);
        Ok(fields)
    }
}

fn read_field(answer: &mut Answer) -> io::Result<Field> {
    let name = answer.text()?;
    let mut texts = answer.list(Answer::text)?.into_iter();
    let (summary, outline) = texts.next().zip(texts.next()).ok_or(io::ErrorKind::InvalidData)?;
    Ok(Field { name, summary, outline, texts: texts.collect() })
}

fn read_trial(answer: &mut Answer, facts: &mut Facts) -> io::Result<Trial> {
    let mut trial = Trial::default();
    loop {
        match answer.bytes.read_u8()? {
            wire::END => return Ok(trial),
            wire::OUT_OF_MEMORY => {
                trial = Trial { halt: Some((trial.steps.len(), Halt::OutOfMemory)), steps: Vec::new() }
            }
            outcome => {
                let class = answer.optional_text()?.map(|name| answer.types.id(&name));
                let value = answer.optional_text()?;
                let shape = answer.bytes.read_u64::<BE>()?;
                let mut proved = Vec::new();
                answer.list(|answer| {
                    answer.bytes.read_u64::<BE>().map(|hit| proved.extend(facts.proved_by(hit)))
                })?;
                answer.types.errors.extend(class.filter(|_| outcome == wire::THREW_ERROR));
                let threw = [wire::THREW, wire::THREW_ERROR].contains(&outcome);
                trial.steps.push(Step { threw, class, value, shape, facts: proved });
            }
        }
    }
}

impl Trial {
    /// Its last step, if all of the program ran.
    pub fn end_of(&self, program: &[Expression]) -> Option<&Step> {
        self.steps.last().filter(|_| self.steps.len() == program.len())
    }
}
