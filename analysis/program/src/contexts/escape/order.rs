//! Which statements of an SCC can run after which.
//!
//! A single method that does not call itself has a control flow graph to tell. In a recursion or a model, any
//! statement is taken to follow any other.

use std::rc::Rc;

use ducat_classfile::Code;
use ducat_classfile::opcode::*;
use fixedbitset::FixedBitSet;
use index_vec::{IndexVec, define_index_type};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

define_index_type! {
    /// Identifies a statement within its SCC. With a control flow graph, it is the label of the instruction.
    pub struct Position = u32;
}

impl Position {
    pub fn of_label(label: u16) -> Self {
        Self::from_raw(label.into())
    }
}

/// How a call can end.
#[derive(Clone, Copy)]
pub enum Exit {
    Return,
    Throw,
}

/// Where a search for the statements that can follow begins.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Start {
    Entry,
    /// A statement has completed. Its handlers count too, since a callee can fail after its last store.
    After(Position),
    /// A call has ended in a `throw`.
    Throwing(Position),
}

pub enum Order {
    ByFlow(ControlFlow),
    /// Any statement can follow any other. It can also follow itself, unless it is known to run once.
    Any {
        runs_once: FixedBitSet,
    },
}

type Successors = SmallVec<[Position; 2]>;

/// A method's control flow graph. Two positions after its instructions stand for its [`Exit`]s.
pub struct ControlFlow {
    normal: IndexVec<Position, Successors>,
    exceptional: IndexVec<Position, Successors>,
    /// The results of the searches that had no kills.
    searches: FxHashMap<Start, Rc<FixedBitSet>>,
}

/// The positions and exits that can be reached from some [`Start`].
pub enum Reach {
    /// The last two bits are for the exits.
    Only(Rc<FixedBitSet>),
    AllBut(Option<Position>),
}

impl Order {
    /// `callee_throws` tells of a call whether a `throw` in its callee can end it.
    pub fn of_code(code: &Code, callee_throws: impl Fn(Position) -> bool) -> Self {
        let labels = (0..code.instructions.len()).map(Position::from_usize);
        Self::ByFlow(ControlFlow {
            normal: labels.clone().map(|at| normal_successors(code, at)).collect(),
            exceptional: labels.map(|at| exceptional_successors(code, at, &callee_throws)).collect(),
            searches: FxHashMap::default(),
        })
    }

    /// The search ends at each position in `kills`, unless that throws. `kills` are in order.
    pub fn reach(&mut self, start: Start, kills: &[Position]) -> Reach {
        match self {
            Self::Any { runs_once } => match start {
                Start::After(at) | Start::Throwing(at) if runs_once.contains(at.index()) => {
                    Reach::AllBut(Some(at))
                }
                _ => Reach::AllBut(None),
            },
            Self::ByFlow(flow) if kills.is_empty() => Reach::Only(flow.cached_search(start)),
            Self::ByFlow(flow) => Reach::Only(flow.search(start, kills).into()),
        }
    }

    pub fn can_follow(&mut self, earlier: Position, later: Position) -> bool {
        self.reach(Start::After(earlier), &[]).has(later)
    }

    /// Whether a position is in a loop, or may be.
    pub fn can_repeat(&mut self, at: Position) -> bool {
        self.can_follow(at, at)
    }

    /// Whether every [`Reach`] has this position, so that it need not be told from others of its kind.
    pub fn follows_everything(&self, at: Position) -> bool {
        matches!(self, Self::Any { runs_once } if !runs_once.contains(at.index()))
    }
}

fn exit_position(instruction_count: usize, exit: Exit) -> Position {
    Position::from_usize(instruction_count + exit as usize)
}

fn normal_successors(code: &Code, at: Position) -> Successors {
    let count = code.instructions.len();
    let instruction = &code.instructions[at.index()];
    let mut successors: Successors = instruction.targets().map(Position::from_usize).collect();
    if instruction.falls_through() && at + 1 < count {
        successors.push(at + 1);
    }
    if instruction.is_return() {
        successors.push(exit_position(count, Exit::Return));
    }
    successors
}

/// Any instruction that can fail leads to its handlers. Only a `throw` is taken to leave the method.
fn exceptional_successors(code: &Code, at: Position, callee_throws: impl Fn(Position) -> bool) -> Successors {
    let opcode = code.instructions[at.index()].opcode;
    let can_fail = matches!(
        opcode,
        IALOAD..=SALOAD | IASTORE..=SASTORE | IDIV | LDIV | IREM | LREM | GETFIELD | INVOKEVIRTUAL..=CHECKCAST
    );
    let mut successors = Successors::new();
    let mut is_always_caught = false;
    if can_fail {
        for handler in code.handlers.iter().filter(|handler| handler.range.contains(&at.index())) {
            successors.push(Position::from_usize(handler.target));
            is_always_caught |= handler.catch_type == 0;
        }
    }
    if (opcode == ATHROW || callee_throws(at)) && !is_always_caught {
        successors.push(exit_position(code.instructions.len(), Exit::Throw));
    }
    successors
}

impl ControlFlow {
    fn is_instruction(&self, at: Position) -> bool {
        at < self.normal.len()
    }

    fn cached_search(&mut self, start: Start) -> Rc<FixedBitSet> {
        if let Some(known) = self.searches.get(&start) {
            return known.clone();
        }
        let reached = Rc::new(self.search(start, &[]));
        self.searches.insert(start, reached.clone());
        reached
    }

    fn search(&self, start: Start, kills: &[Position]) -> FixedBitSet {
        let mut work_list = match start {
            Start::Entry => vec![Position::new(0)],
            Start::After(at) => {
                let handlers = self.exceptional[at].iter().filter(|&&next| self.is_instruction(next));
                self.normal[at].iter().chain(handlers).copied().collect()
            }
            Start::Throwing(at) => self.exceptional[at].to_vec(),
        };
        let mut reached = FixedBitSet::with_capacity(self.normal.len() + 2);
        while let Some(at) = work_list.pop() {
            if reached.put(at.index()) || !self.is_instruction(at) {
                continue;
            }
            work_list.extend(&self.exceptional[at]);
            if kills.binary_search(&at).is_err() {
                work_list.extend(&self.normal[at]);
            }
        }
        reached
    }
}

impl Reach {
    pub fn has(&self, at: Position) -> bool {
        match self {
            Self::Only(reached) => reached.contains(at.index()),
            Self::AllBut(other) => *other != Some(at),
        }
    }

    pub fn has_exit(&self, exit: Exit) -> bool {
        match self {
            Self::Only(reached) => self.has(exit_position(reached.len() - 2, exit)),
            Self::AllBut(_) => true,
        }
    }
}
