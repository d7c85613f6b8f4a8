//! The scopes. Each is one module that lists its requirements, judges them and puts them into words.
//!
//! To add one, give [`Scope`] a variant, write a module with a [`ScopeRules`], and name it in [`rules`]. A scope whose
//! requirements are pairs needs nothing more. One with a new kind of requirement also adds a
//! [`Subject`](crate::Subject), and its sentence to [`Wording`](crate::wording::Wording).

pub mod class;
pub mod context;
pub mod flow;
mod ids;
pub mod method;
mod path;
pub mod relation;
mod state;

use ducat_program::relations::Analysis;

use crate::build::Builder;
use crate::{Criterion, Report, Result, Scope};

/// All that the rest of ducat needs to know of a scope.
pub struct ScopeRules {
    /// What one of its requirements is called.
    pub noun: &'static str,
    /// The criterion that counts each of its requirements once.
    pub criterion: Criterion,
    /// The criterion by which results rank methods, unless the user names another.
    pub ranked_by: Criterion,
    /// Whether it has the pairs of method scope as they are. Only those have du-paths.
    pub has_method_pairs: bool,
    /// Whether its requirements follow local variables, and tell c-uses from p-uses.
    pub has_local_pairs: bool,
    /// Its default analysis of the whole program, if it needs one.
    pub analysis: Option<Analysis>,
    /// Lists and judges the requirements.
    pub(crate) build: fn(&Builder) -> Result<Report>,
}

pub fn rules(scope: Scope) -> &'static ScopeRules {
    match scope {
        Scope::Method => &method::RULES,
        Scope::Flow => &flow::RULES,
        Scope::State => &state::RULES,
        Scope::Path => &path::RULES,
        Scope::Class => &class::RULES,
        Scope::Relation => &relation::RULES,
        Scope::Context => &context::RULES,
    }
}

/// Why a scope has nothing that a criterion could count, if it has not.
pub fn lacks(scope: Scope, criterion: Criterion) -> Option<String> {
    let rules = rules(scope);
    let name = scope.name();
    match criterion {
        Criterion::AllDuPaths if !rules.has_method_pairs => {
            Some(format!("{name} scope has no du-paths. Use all-du-paths with --scope path."))
        }
        Criterion::AllRelations if rules.criterion != criterion => {
            Some(format!("{name} scope has no edges. Use all-relations with --scope relation."))
        }
        Criterion::AllCUses
        | Criterion::AllPUses
        | Criterion::AllCUsesSomePUses
        | Criterion::AllPUsesSomeCUses
            if !rules.has_local_pairs =>
        {
            Some(format!("{name} scope does not tell c-uses from p-uses. Use all-uses or all-defs."))
        }
        _ => None,
    }
}
