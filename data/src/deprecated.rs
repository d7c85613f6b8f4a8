//! TEMPORARY
#![allow(deprecated)]

use crate::{ExecutionData, Scope, ScopeSet, StateAndPath};

fn state_and_path(scopes: ScopeSet) -> StateAndPath {
    StateAndPath { state: scopes.contains(Scope::State), path: scopes.contains(Scope::Path) }
}

impl ExecutionData {
    pub(crate) fn update_deprecated_fields(&mut self) {
        let partial = self.partial_scopes();
        self.scopes = [self.scopes(), self.scopes() - partial].map(state_and_path).into();
        self.class_scope = [!partial.contains(Scope::Class)].into();
        self.relation_scope = [!partial.contains(Scope::Relation)].into();
        self.context_scope = [!partial.contains(Scope::Context)].into();
    }

    #[deprecated(note = "use scopes()")]
    pub fn recorded(&self) -> StateAndPath {
        state_and_path(self.scopes())
    }

    #[deprecated(note = "use scopes()")]
    pub fn has_class_scope(&self) -> bool {
        self.scopes().contains(Scope::Class)
    }

    #[deprecated(note = "use scopes()")]
    pub fn has_relation_scope(&self) -> bool {
        self.scopes().contains(Scope::Relation)
    }

    #[deprecated(note = "use scopes()")]
    pub fn has_context_scope(&self) -> bool {
        self.scopes().contains(Scope::Context)
    }
}
