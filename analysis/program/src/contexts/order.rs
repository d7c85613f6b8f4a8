//! Which statements of a unit can follow which.

use std::rc::Rc;

use ducat_classfile::Code;
use ducat_classfile::opcode::*;
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// In a flow graph, an instruction's label. Elsewhere, any number that no other statement of the unit has.
pub(super) type Position = u32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Start {
    Entry,
    /// A statement has completed. A call may also have thrown since it stored.
    After(Position),
    Throwing(Position),
}

pub(super) enum Order {
    Flow(Flow),
    /// Any statement can follow any other, and itself unless it is among these, which run once.
    Free(FixedBitSet),
}

pub(super) struct Flow {
    /// Two more labels follow the instructions: the method returns, and it throws.
    onward: Vec<SmallVec<[u32; 2]>>,
    on_exception: Vec<SmallVec<[u32; 2]>>,
    unhindered: FxHashMap<Start, Rc<FixedBitSet>>,
}

/// What can run from some start on.
pub(super) enum Reach {
    Labels(Rc<FixedBitSet>),
    AllBut(Option<Position>),
}

impl Flow {
    /// `throws` tells of a call whether its callee has a `throw` that may end it.
    pub fn of(code: &Code, throws: impl Fn(Position) -> bool) -> Self {
        let end = code.instructions.len() as u32;
        let mut onward = Vec::new();
        let mut on_exception = Vec::new();
        for (at, instruction) in (0..).zip(&code.instructions) {
            let next = Some(at + 1).filter(|&next| instruction.falls_through() && next < end);
            let targets = instruction.targets().map(|target| target as u32);
            onward.push(targets.chain(next).chain(instruction.is_return().then_some(end)).collect());
            let may_throw = matches!(
                instruction.opcode,
                IALOAD..=SALOAD | IASTORE..=SASTORE | IDIV | LDIV | IREM | LREM | GETFIELD | INVOKEVIRTUAL..=CHECKCAST
            );
            let handlers = code.handlers.iter().filter(|it| may_throw && it.range.contains(&(at as usize)));
            let handlers: SmallVec<[_; 2]> = handlers.collect();
            let leaves =
                (instruction.opcode == ATHROW || throws(at)) && handlers.iter().all(|it| it.catch_type != 0);
            on_exception
                .push(handlers.iter().map(|it| it.target as u32).chain(leaves.then_some(end + 1)).collect());
        }
        Self { onward, on_exception, unhindered: FxHashMap::default() }
    }

    fn search(&self, start: Start, kills: &[Position]) -> FixedBitSet {
        let end = self.onward.len();
        let mut open: Vec<u32> = match start {
            Start::Entry => vec![0],
            Start::After(at) => {
                let handlers = self.on_exception[at as usize].iter().filter(|&&it| (it as usize) < end);
                self.onward[at as usize].iter().chain(handlers).copied().collect()
            }
            Start::Throwing(at) => self.on_exception[at as usize].to_vec(),
        };
        let mut reached = FixedBitSet::with_capacity(end + 2);
        while let Some(at) = open.pop() {
            if !reached.put(at as usize) && (at as usize) < end {
                open.extend(&self.on_exception[at as usize]);
                open.extend(self.onward[at as usize].iter().filter(|_| kills.binary_search(&at).is_err()));
            }
        }
        reached
    }
}

impl Order {
    /// Nothing goes on from the positions in `kills`, which are in order.
    pub fn from(&mut self, start: Start, kills: &[Position]) -> Reach {
        match (self, start) {
            (Self::Free(once), Start::After(at) | Start::Throwing(at)) => {
                Reach::AllBut(once.contains(at as usize).then_some(at))
            }
            (Self::Free(_), Start::Entry) => Reach::AllBut(None),
            (Self::Flow(flow), _) if !kills.is_empty() => Reach::Labels(flow.search(start, kills).into()),
            (Self::Flow(flow), _) => {
                if !flow.unhindered.contains_key(&start) {
                    flow.unhindered.insert(start, flow.search(start, &[]).into());
                }
                Reach::Labels(flow.unhindered[&start].clone())
            }
        }
    }

    pub fn follows(&mut self, first: Position, later: Position) -> bool {
        self.from(Start::After(first), &[]).has(later)
    }

    /// Positions of one class follow the same statements.
    pub fn class_of(&self, at: Position) -> Option<Position> {
        match self {
            Self::Free(once) if !once.contains(at as usize) => None,
            _ => Some(at),
        }
    }
}

impl Reach {
    pub fn has(&self, at: Position) -> bool {
        match self {
            Self::Labels(labels) => labels.contains(at as usize),
            Self::AllBut(other) => *other != Some(at),
        }
    }

    pub fn returns(&self) -> bool {
        self.has_exit(2)
    }

    pub fn throws(&self) -> bool {
        self.has_exit(1)
    }

    fn has_exit(&self, from_end: usize) -> bool {
        match self {
            Self::Labels(labels) => labels.contains(labels.len() - from_end),
            Self::AllBut(_) => true,
        }
    }
}
