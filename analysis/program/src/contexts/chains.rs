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
pub struct Site {
    /// An index into [`Contexts::classes`](super::Contexts::classes).
    pub class: u32,
    /// Its position in the class file.
    pub method: u16,
    pub line: u16,
}

/// How much of its chains a tuple has, from 0 to 3.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Level(u8);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Home {
    pub unit: UnitId,
    pub is_recursive: bool,
}

#[derive(Debug, Default)]
pub struct Chains {
    sites: Table<SiteId, (Site, Home)>,
    links: Table<LinkId, (SiteId, Chain)>,
}

impl Level {
    /// Only the statement itself.
    pub const FREE: Self = Self(0);
    /// Also the first call.
    pub const ENDS: Self = Self(1);
    /// Also the calls into and out of each recursion.
    pub const RECURSIONS: Self = Self(2);
    /// Every call but those within a recursion.
    pub const WHOLE: Self = Self(3);
    pub const ALL: [Self; 4] = [Self::FREE, Self::ENDS, Self::RECURSIONS, Self::WHOLE];

    pub fn number(self) -> u8 {
        self.0
    }
}

impl Default for Level {
    fn default() -> Self {
        Self::WHOLE
    }
}

impl Chain {
    pub(super) const EMPTY: Self = Self(None);

    pub fn is_empty(self) -> bool {
        self.0.is_none()
    }
}

impl Chains {
    pub(super) fn site_id(&mut self, site: Site, home: Home) -> SiteId {
        self.sites.id((site, home))
    }

    pub fn site(&self, id: SiteId) -> Site {
        self.sites[id].0
    }

    pub(super) fn home(&self, id: SiteId) -> Home {
        self.sites[id].1
    }

    pub(super) fn split(&self, chain: Chain) -> Option<(SiteId, Chain)> {
        chain.0.map(|link| self.links[link])
    }

    /// The outermost call first.
    pub fn sites(&self, chain: Chain) -> impl Iterator<Item = Site> + '_ {
        self.ids(chain).map(|id| self.site(id))
    }

    pub(super) fn ids(&self, chain: Chain) -> impl Iterator<Item = SiteId> + '_ {
        std::iter::successors(self.split(chain), |&(_, rest)| self.split(rest)).map(|link| link.0)
    }

    pub(super) fn link(&mut self, site: SiteId, rest: Chain) -> Chain {
        Chain(Some(self.links.id((site, rest))))
    }

    /// Puts a site before a chain, if the level keeps it there.
    pub(super) fn extend(&mut self, site: SiteId, rest: Chain, level: Level, is_first: bool) -> Chain {
        let is_kept = self.split(rest).is_none_or(|(next, _)| match level {
            Level::FREE => false,
            Level::ENDS => is_first,
            Level::RECURSIONS => is_first || [site, next].iter().any(|&it| self.home(it).is_recursive),
            _ => true,
        });
        if is_kept { self.link(site, rest) } else { rest }
    }

    /// What a level keeps of a chain of that level or a higher one.
    pub(super) fn project(&mut self, chain: Chain, level: Level) -> Chain {
        if level == Level::WHOLE {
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
