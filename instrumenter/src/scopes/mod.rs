//! What the deeper scopes add to a method's probes.

use ducat_classfile::Place;
use ducat_method::du_paths::DuPaths;
use ducat_method::{ClassChanges, Fact, Flow, Layer};
use rustc_hash::FxHashSet;

use crate::plan::{self, Detail, News};
use crate::relations::Relations;

/// The deeper scopes to probe a class for.
#[derive(Debug, Default, Clone, Copy)]
pub struct Extras<'e> {
    /// Present for state scope.
    pub changes: Option<&'e ClassChanges>,
    pub has_paths: bool,
}

#[derive(Default)]
pub(crate) struct Layers<'a> {
    /// The method's flow with its changes, if it has any.
    pub state: Option<Flow<'a>>,
    /// Present if any of the method's du-paths needs a probe of its own.
    pub paths: Option<DuPaths>,
    /// Whether its fields and arguments get probes.
    pub has_members: bool,
    pub relations: Option<Relations<'a>>,
}

impl<'a> Layers<'a> {
    /// `index` is the method's position in its class.
    pub fn of(flow: &Flow<'a>, index: usize, extras: &Extras, has_members: bool) -> Self {
        let changes = extras.changes.and_then(|changes| changes.get(&(index as u16)));
        let state =
            changes.and_then(|it| Flow::with_changes(flow.method.class, flow.method.member, Some(it)).ok());
        let paths = extras.has_paths.then(|| DuPaths::of(flow).ok()).flatten();
        Self {
            state: state.filter(|flow| !flow.too_many_pairs),
            paths: paths.filter(DuPaths::needs_probes),
            has_members,
            relations: None,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.state.is_none() && self.paths.is_none() && !self.has_members && self.relations.is_none()
    }

    /// For a method that has no room for all.
    pub fn drop_deepest(&mut self) {
        if self.relations.take().is_none() && self.paths.take().is_none() && self.state.take().is_none() {
            self.has_members = false;
        }
    }

    /// The probes for what `plain` do not prove already.
    pub fn state_probes(&self, plain: &[(Place, News)]) -> Vec<(Place, News)> {
        let Some(flow) = &self.state else { return Vec::new() };
        let proved: FxHashSet<Fact> = plain.iter().flat_map(|(_, news)| &news.certain).copied().collect();
        let mut probes = plan::probes(flow, Detail::State);
        probes.retain_mut(|(_, news)| {
            news.certain.retain(|fact| !proved.contains(fact));
            !news.is_empty()
        });
        probes
    }

    /// The facts that tell a report which layers a method had.
    pub fn marks(&self) -> impl Iterator<Item = Fact> {
        let state = self.state.as_ref().and_then(|flow| flow.changes).map(Layer::State);
        let deeper = [
            self.paths.as_ref().map(|_| Layer::Paths),
            self.has_members.then_some(Layer::Class),
            self.relations.as_ref().map(|_| Layer::Relations),
        ];
        state.into_iter().chain(deeper.into_iter().flatten()).map(Fact::Watched)
    }
}
