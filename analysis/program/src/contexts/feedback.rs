//! Finds the loads whose result may be decided by code outside the component.

use std::collections::BTreeSet;

use ducat_classfile::access;
use rustc_hash::{FxHashMap, FxHashSet};

use super::call_graph::{Procedure, is_followed};
use super::component::{FieldIndex, MethodLine};
use super::inputs::Inputs;
use crate::points_to::{
    AllocationSite, Field, FieldAccess, MethodId, MethodKind, Shape, Statement, TypeId, Var,
};

/// How code outside the component can affect a load.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Influence {
    /// The object may have been created outside.
    Created,
    /// The value may have been stored outside.
    Stored,
    /// The value is an object that outside code has been given, and may change.
    Changed,
}

impl Influence {
    pub const ALL: [Self; 3] = [Self::Created, Self::Stored, Self::Changed];

    pub fn name(self) -> &'static str {
        match self {
            Self::Created => "created-outside",
            Self::Stored => "stored-outside",
            Self::Changed => "changed-outside",
        }
    }
}

/// A load that code outside the component can affect.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Feedback {
    pub field: FieldIndex,
    pub influence: Influence,
    /// The line of the load.
    pub site: MethodLine,
}

/// All feedback, in order.
pub(super) fn find(inputs: &Inputs) -> Vec<Feedback> {
    let outside = OutsideCode::of(inputs);
    let mut found = BTreeSet::new();
    for procedure in &inputs.calls.procedures {
        let Some(lines) = inputs.line_table(procedure) else { continue };
        for load in procedure.body.accesses.iter().filter(|access| !access.writes) {
            let Some(field) = inputs.component.index_of_field(load.field) else { continue };
            for influence in Influence::ALL {
                let is_possible = match influence {
                    Influence::Created => outside.may_create(procedure, load.base),
                    Influence::Stored => outside.may_store(procedure, load.base, field),
                    Influence::Changed => outside.may_change(procedure, load),
                };
                if is_possible {
                    found.insert(Feedback { field, influence, site: lines.line_at(load.at) });
                }
            }
        }
    }
    found.into_iter().collect()
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Object {
    AllocatedAt(AllocationSite),
    /// Any object that the callers of a library hold.
    Held,
}

/// What the code outside the component gets hold of.
struct OutsideCode<'o, 'a> {
    inputs: &'o Inputs<'o, 'a>,
    /// The objects in its variables.
    given: FxHashSet<Object>,
    /// For each field, the objects on which it stores to that.
    stored_to: FxHashMap<FieldIndex, FxHashSet<Object>>,
}

impl<'o, 'a> OutsideCode<'o, 'a> {
    fn of(inputs: &'o Inputs<'o, 'a>) -> Self {
        let mut outside = Self { inputs, given: FxHashSet::default(), stored_to: FxHashMap::default() };
        for procedure in &inputs.calls.procedures {
            if !inputs.component.has_method(procedure.kind) {
                outside.add(procedure);
            }
        }
        outside
    }

    fn add(&mut self, procedure: &Procedure) {
        match procedure.kind {
            MethodKind::Code(_) | MethodKind::Callers => {
                for variable in procedure.followed_variables() {
                    self.given.extend(objects_in(self.inputs, procedure, variable));
                }
            }
            // The callers of a library can store to the exposed fields of each object that they use.
            MethodKind::Use(class) => {
                for field in self.exposed_fields(class) {
                    if let Some(this) = procedure.body.parameters[0] {
                        self.add_store(procedure, this, field);
                    }
                }
            }
            _ => {}
        }
        for store in procedure.body.accesses.iter().filter(|access| access.writes) {
            if let Some(field) = self.inputs.component.index_of_field(store.field) {
                self.add_store(procedure, store.base, field);
            }
        }
    }

    fn add_store(&mut self, procedure: &Procedure, base: Var, field: FieldIndex) {
        self.stored_to.entry(field).or_default().extend(objects_in(self.inputs, procedure, base));
    }

    /// The fields of the component that a library's callers can assign on an object of this class.
    fn exposed_fields(&self, class: TypeId) -> Vec<FieldIndex> {
        let program = self.inputs.program();
        let component = &self.inputs.component;
        let mut fields = Vec::new();
        for &owner in program.types[class].supertypes.iter().filter(|&&owner| component.has_class(owner)) {
            for member in program.types[owner].file.iter().flat_map(|file| &file.fields) {
                if let Some(field) = program.fields.find(&Field::Declared(owner, member.name))
                    && !member.is(access::FINAL)
                    && program.is_field_exposed(owner, member)
                {
                    fields.extend(component.index_of_field(field));
                }
            }
        }
        fields
    }

    fn may_create(&self, procedure: &Procedure, base: Var) -> bool {
        objects_in(self.inputs, procedure, base).any(|object| match object {
            Object::AllocatedAt(site) => !self.is_in_component(site.method),
            Object::Held => true,
        })
    }

    fn may_store(&self, procedure: &Procedure, base: Var, field: FieldIndex) -> bool {
        let Some(stored_to) = self.stored_to.get(&field) else { return false };
        objects_in(self.inputs, procedure, base).any(|object| {
            object == Object::Held || stored_to.contains(&object) || stored_to.contains(&Object::Held)
        })
    }

    fn may_change(&self, procedure: &Procedure, load: &FieldAccess) -> bool {
        // The load of a primitive has no statement.
        let body = &procedure.body;
        let Ok(statement) = body.labels.binary_search(&load.at) else { return false };
        let Statement::Load { to, .. } = body.statements[statement] else { return false };
        objects_in(self.inputs, procedure, to)
            .any(|object| object == Object::Held || self.given.contains(&object))
    }

    fn is_in_component(&self, method: MethodId) -> bool {
        let program = self.inputs.program();
        match program.methods[method] {
            MethodKind::Lambda(class) => match program.types[class].shape {
                Shape::Lambda(lambda) => self.inputs.component.has_class(lambda.host),
                _ => false,
            },
            kind => self.inputs.component.has_method(kind),
        }
    }
}

/// The objects in a variable, without strings and the like.
fn objects_in(inputs: &Inputs, procedure: &Procedure, variable: Var) -> impl Iterator<Item = Object> {
    procedure
        .points_to(inputs.solver, variable)
        .filter(|object| is_followed(&inputs.program().types, object.class))
        .map(|object| object.site.map_or(Object::Held, Object::AllocatedAt))
}
