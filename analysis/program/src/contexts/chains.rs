//! Call chains, and what each level keeps of them.
//!
//! A chain is a linked list of lines, the outermost call first. Its links are interned. So chains that end alike
//! share that part, and two chains are equal exactly if their ids are.

use index_vec::define_index_type;

use super::call_graph::{Scc, SccId};
use super::component::MethodLine;
use crate::interner::Interner;

define_index_type! {
    /// An interned [`MethodLine`].
    pub struct LineId = u32;
}

define_index_type! {
    struct LinkId = u32;
}

/// The calls that lead to a statement, and then the statement's own line. [`Chains::lines`] reads it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Chain(
    /// 0 for the empty chain, or else one more than the id of its first link. A report may hold millions of chains,
    /// and an `Option` would take twice the room.
    u32,
);

impl Chain {
    pub(super) const EMPTY: Self = Self(0);

    pub fn is_empty(self) -> bool {
        self == Self::EMPTY
    }
}

/// How much of its chains a tuple keeps. Each level splits the tuples of the one before.
///
/// The examples are for the chain `a > b > r > c > d`, where `r` is in a recursion.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ContextLevel {
    /// Level 0 keeps only the statement itself: `d`.
    LastLine,
    /// Level 1 also keeps the first call: `a > d`.
    Ends,
    /// Level 2 also keeps the calls into and out of each recursion: `a > b > r > d`.
    Recursions,
    /// Level 3 keeps every line.
    #[default]
    Whole,
}

impl ContextLevel {
    pub const ALL: [Self; 4] = [Self::LastLine, Self::Ends, Self::Recursions, Self::Whole];

    pub fn number(self) -> u8 {
        self as u8
    }
}

/// Where a line stands in a tuple's chain. Levels 1 and 2 keep the outermost line, and may drop an inner one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Depth {
    Outermost,
    Inner,
}

/// A chain that is not empty.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Link {
    pub first: LineId,
    pub rest: Chain,
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct LineInScc {
    line: MethodLine,
    scc: Scc,
}

/// The lines of every [`Chain`].
#[derive(Debug, Default)]
pub struct Chains {
    lines: Interner<LineId, LineInScc>,
    links: Interner<LinkId, Link>,
}

impl Chains {
    /// The outermost call comes first.
    pub fn lines(&self, chain: Chain) -> impl Iterator<Item = MethodLine> + '_ {
        self.line_ids(chain).map(|id| self.lines[id].line)
    }

    pub(super) fn line_ids(&self, chain: Chain) -> impl Iterator<Item = LineId> + '_ {
        std::iter::successors(self.split(chain), |link| self.split(link.rest)).map(|link| link.first)
    }

    /// `scc` is the SCC of the line's method.
    pub(super) fn line_id(&mut self, line: MethodLine, scc: Scc) -> LineId {
        self.lines.intern(LineInScc { line, scc })
    }

    pub(super) fn scc_of(&self, line: LineId) -> Scc {
        self.lines[line].scc
    }

    /// `None` for the empty chain.
    pub(super) fn split(&self, chain: Chain) -> Option<Link> {
        Some(self.links[LinkId::from_raw(chain.0.checked_sub(1)?)])
    }

    pub(super) fn prepend(&mut self, first: LineId, rest: Chain) -> Chain {
        Chain(self.links.intern(Link { first, rest }).raw() + 1)
    }

    /// Puts a line before a chain if the level keeps it there. Otherwise it gives the chain as it is.
    pub(super) fn prepend_if_kept(
        &mut self,
        line: LineId,
        rest: Chain,
        level: ContextLevel,
        depth: Depth,
    ) -> Chain {
        let Some(next) = self.split(rest) else { return self.prepend(line, rest) };
        let is_kept = match level {
            ContextLevel::LastLine => false,
            ContextLevel::Ends => depth == Depth::Outermost,
            ContextLevel::Recursions => {
                let borders_on_recursion =
                    || self.scc_of(line).is_recursive || self.scc_of(next.first).is_recursive;
                depth == Depth::Outermost || borders_on_recursion()
            }
            ContextLevel::Whole => true,
        };
        if is_kept { self.prepend(line, rest) } else { rest }
    }

    /// What a level keeps of a chain of that level or a higher one.
    pub(super) fn project(&mut self, chain: Chain, level: ContextLevel) -> Chain {
        if level == ContextLevel::Whole {
            return chain;
        }
        let lines: Vec<_> = self.line_ids(chain).collect();
        let mut kept = Chain::EMPTY;
        for (position, &line) in lines.iter().enumerate().rev() {
            let depth = if position == 0 { Depth::Outermost } else { Depth::Inner };
            kept = self.prepend_if_kept(line, kept, level, depth);
        }
        kept
    }

    /// If three chains start with the same call, gives them without it.
    pub(super) fn strip_common_call(&self, [one, two, three]: [Chain; 3]) -> Option<[Chain; 3]> {
        let links = [self.split(one)?, self.split(two)?, self.split(three)?];
        let is_common_call = links.iter().all(|link| link.first == links[0].first && !link.rest.is_empty());
        is_common_call.then(|| links.map(|link| link.rest))
    }

    /// The SCC in which all three chains start, if there is one.
    pub(super) fn common_scc(&self, chains: [Chain; 3]) -> Option<SccId> {
        let [one, two, three] = chains.map(|chain| Some(self.scc_of(self.split(chain)?.first).id));
        if one == two && one == three { one } else { None }
    }
}
