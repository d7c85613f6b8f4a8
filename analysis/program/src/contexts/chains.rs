//! Call chains, and what each level keeps of them. Chains that end alike share that part.

use crate::points_to::{Table, id};

id!(
    /// A strongly connected part of the call graph.
    UnitId
);

id!(
    /// A line of a method of the component.
    SiteId
);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Chain(Option<LinkId>);

id!(LinkId);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MethodLine {
    /// An index into [`ContextAnalysis::classes`](super::ContextAnalysis::classes).
    pub class: u32,
    /// Its position in the class file.
    pub method: u16,
    pub line: u16,
}

/// How much of its chains a tuple keeps. Each level splits the tuples of the one before.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ContextLevel {
    /// Level 0: only the statement itself.
    LastLine,
    /// Level 1: also the first call.
    Ends,
    /// Level 2: also the calls into and out of each recursion.
    Recursions,
    /// Level 3: every call but those within a recursion.
    #[default]
    Whole,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Home {
    pub unit: UnitId,
    pub is_recursive: bool,
}

#[derive(Debug, Default)]
pub struct Chains {
    sites: Table<SiteId, (MethodLine, Home)>,
    links: Table<LinkId, (SiteId, Chain)>,
}

impl ContextLevel {
    pub const ALL: [Self; 4] = [Self::LastLine, Self::Ends, Self::Recursions, Self::Whole];

    pub fn number(self) -> u8 {
        self as u8
    }
}

impl Chain {
    pub(super) const EMPTY: Self = Self(None);

    pub fn is_empty(self) -> bool {
        self.0.is_none()
    }
}

impl Chains {
    pub(super) fn site_id(&mut self, site: MethodLine, home: Home) -> SiteId {
        self.sites.id((site, home))
    }

    pub fn site(&self, id: SiteId) -> MethodLine {
        self.sites[id].0
    }

    pub(super) fn home(&self, id: SiteId) -> Home {
        self.sites[id].1
    }

    pub(super) fn split(&self, chain: Chain) -> Option<(SiteId, Chain)> {
        chain.0.map(|link| self.links[link])
    }

    /// The outermost call first.
    pub fn lines(&self, chain: Chain) -> impl Iterator<Item = MethodLine> + '_ {
        self.ids(chain).map(|id| self.site(id))
    }

    pub(super) fn ids(&self, chain: Chain) -> impl Iterator<Item = SiteId> + '_ {
        std::iter::successors(self.split(chain), |&(_, rest)| self.split(rest)).map(|link| link.0)
    }

    pub(super) fn link(&mut self, site: SiteId, rest: Chain) -> Chain {
        Chain(Some(self.links.id((site, rest))))
    }

    /// Puts a site before a chain, if the level keeps it there.
    pub(super) fn extend(&mut self, site: SiteId, rest: Chain, level: ContextLevel, is_first: bool) -> Chain {
        let is_kept = self.split(rest).is_none_or(|(next, _)| match level {
            ContextLevel::LastLine => false,
            ContextLevel::Ends => is_first,
            ContextLevel::Recursions => is_first || [site, next].iter().any(|&it| self.home(it).is_recursive),
            _ => true,
        });
        if is_kept { self.link(site, rest) } else { rest }
    }

    /// What a level keeps of a chain of that level or a higher one.
    pub(super) fn project(&mut self, chain: Chain, level: ContextLevel) -> Chain {
        if level == ContextLevel::Whole {
            return chain;
        }
        let sites: Vec<_> = self.ids(chain).enumerate().collect();
        sites.iter().rev().fold(Chain::EMPTY, |rest, &(at, site)| self.extend(site, rest, level, at == 0))
    }

    /// What is left of three chains without their first call, if that is the same.
    pub(super) fn under_one_call(&self, chains: [Chain; 3]) -> Option<[Chain; 3]> {
        let links = [self.split(chains[0])?, self.split(chains[1])?, self.split(chains[2])?];
        links.iter().all(|&(site, rest)| site == links[0].0 && !rest.is_empty()).then(|| links.map(|it| it.1))
    }

    /// The unit in which all three start, if there is one.
    pub(super) fn common_unit(&self, chains: [Chain; 3]) -> Option<UnitId> {
        let units = chains.map(|chain| self.split(chain).map(|(site, _)| self.home(site).unit));
        units[0].filter(|_| units[0] == units[1] && units[0] == units[2])
    }
}
