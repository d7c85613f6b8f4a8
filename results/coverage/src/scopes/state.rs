//! Which pairs a report has, and what a deeper scope needs of the data.

use ducat_collector::{ClassCoverage, ClassId, Coverage, Scopes};
use ducat_method::{ClassChanges, Fact, Layer};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Scope {
    #[default]
    Method,
    /// Calls and writes that change an object define the variable that holds it.
    State,
    /// The pairs of method scope, with their du-paths in front.
    Path,
    /// Fields and arguments are followed from one method to another.
    Class,
    /// Method scope, with the classes that each statement has met in front.
    Relation,
    /// Pairs of fields, told apart by the calls that lead to the object's creation, the write and the read.
    Context,
}

impl Scope {
    pub fn name(self) -> &'static str {
        match self {
            Self::Method => "method",
            Self::State => "state",
            Self::Path => "path",
            Self::Class => "class",
            Self::Relation => "relation",
            Self::Context => "context",
        }
    }

    pub fn is_among(self, recorded: Scopes) -> bool {
        match self {
            Self::Method => true,
            Self::State => recorded.state,
            Self::Path => recorded.path,
            Self::Class | Self::Relation | Self::Context => false,
        }
    }

    /// Whether any run of the data recorded it.
    pub fn is_in(self, coverage: &Coverage) -> bool {
        match self {
            Self::Class => coverage.has_class_scope(),
            Self::Relation => coverage.has_relation_scope(),
            Self::Context => coverage.has_context_scope(),
            _ => self.is_among(coverage.recorded()),
        }
    }

    /// Whether its pairs are those of method scope, which alone have du-paths.
    pub fn has_pairs_of_methods(self) -> bool {
        matches!(self, Self::Method | Self::Path | Self::Relation)
    }

    /// What a command needs to show the same scope, with a space before it.
    pub fn flag(self) -> String {
        if self == Self::Method { String::new() } else { format!(" --scope {}", self.name()) }
    }
}

/// Whether a class was loaded, but by no JVM with probes.
pub(crate) fn is_unmeasured(known: &ClassCoverage) -> bool {
    known.refusal.is_some() && known.methods.is_none()
}

/// Whether a method had a layer's probes. Those of a class that never loaded would have shown nothing.
pub(crate) fn is_watched(known: &ClassCoverage, method: usize, layer: Layer) -> bool {
    known.methods.as_ref().is_none_or(|methods| {
        methods.get(&(method as u16)).is_some_and(|it| it.observed(Fact::Watched(layer)).is_some())
    })
}

/// The changes to report a class with, and whether another run probed it for others.
pub(crate) fn changes_of(coverage: &Coverage, class: ClassId, known: &ClassCoverage) -> (ClassChanges, bool) {
    let was_probed = |changes: &&ClassChanges| {
        let mut methods = changes.iter();
        known.methods.is_some()
            && methods.any(|(&method, it)| is_watched(known, method.into(), Layer::State(it.hash())))
    };
    let all = || coverage.changes.get(&class).into_iter().flatten();
    let is_whole = |changes: &&ClassChanges| {
        changes.iter().all(|(&method, it)| is_watched(known, method.into(), Layer::State(it.hash())))
    };
    let probed: Vec<_> = all().filter(was_probed).filter(is_whole).collect();
    let chosen = probed.first().copied().or_else(|| all().find(was_probed)).or_else(|| all().next());
    (chosen.cloned().unwrap_or_default(), probed.len() > 1)
}
