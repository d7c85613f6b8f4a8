//! TEMPORARY: the old names, until src/contexts is off them.
#![allow(deprecated, dead_code)]

use index_vec::Idx;

use super::*;
use crate::interner::Interner;

#[deprecated(note = "use Interner")]
pub(crate) type Table<I, T> = Interner<I, T>;
#[deprecated(note = "use CsMethodId")]
pub(crate) type InstanceId = CsMethodId;
#[deprecated(note = "use EntryKind")]
pub(crate) type Role = EntryKind;

pub(crate) trait Id: Idx {
    fn at(position: usize) -> Self {
        Self::from_usize(position)
    }

    fn position(self) -> usize {
        self.index()
    }
}

impl<I: Idx> Id for I {}

macro_rules! id {
    ($(#[$about:meta])* $name:ident) => {
        $(#[$about])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub(crate) u32);

        impl index_vec::Idx for $name {
            fn from_usize(position: usize) -> Self {
                Self(position as u32)
            }

            fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}
pub(crate) use id;

impl<I: Idx, T: Eq + std::hash::Hash> Interner<I, T> {
    #[deprecated(note = "use intern")]
    pub fn id(&mut self, value: T) -> I {
        self.intern(value)
    }
}

#[deprecated(note = "use Precision")]
pub(crate) enum Sensitivity {
    None,
    Object,
}

#[deprecated(note = "use AllocationSite")]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub method: MethodId,
    pub statement: u32,
}

fn place(site: AllocationSite) -> Place {
    Place { method: site.method, statement: site.statement.raw() }
}

#[deprecated(note = "use EntryPoints::find")]
pub(crate) fn roots(program: &mut Program, named: &[String]) -> Result<EntryPoints, String> {
    EntryPoints::find(program, named).map_err(|unknown| unknown.0)
}

impl From<&Limit> for Limit {
    fn from(limit: &Limit) -> Self {
        *limit
    }
}

impl Solver<'_, '_> {
    #[deprecated(note = "use cs_methods")]
    pub fn instance_count(&self) -> usize {
        self.cs_methods().count()
    }

    #[deprecated(note = "use call_edges")]
    pub fn calls(&self) -> impl Iterator<Item = (CsMethodId, u32, CsMethodId)> {
        self.call_edges().map(|edge| (edge.caller, edge.statement.raw(), edge.callee))
    }

    #[deprecated(note = "use points_to")]
    pub fn objects_in(
        &self,
        method: CsMethodId,
        variable: Var,
    ) -> impl Iterator<Item = (TypeId, Option<Place>)> {
        self.points_to(method, variable).map(|object| (object.class, object.site.map(place)))
    }

    #[deprecated(note = "use held_allocation_sites")]
    pub fn held_places(&mut self) -> Vec<Place> {
        self.held_allocation_sites().into_iter().map(place).collect()
    }
}
