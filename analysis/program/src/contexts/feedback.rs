//! Where code outside the component may decide what a load finds.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Ground;
use super::calls::{Procedure, is_followed};
use super::chains::MethodLine;
use super::component::FieldIndex;
use crate::points_to::{Field, Id, MethodId, MethodKind, Place, Shape, Statement, Var};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Influence {
    /// The object may have been created outside.
    Created,
    /// The value may have been stored outside.
    Stored,
    /// The value is an object that outside code has been given, and may change.
    Changed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Feedback {
    pub field: FieldIndex,
    pub influence: Influence,
    /// The load.
    pub site: MethodLine,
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

/// Each by where it was created. `None` is any that the callers hold.
type Objects = FxHashSet<Option<Place>>;

impl Ground<'_, '_> {
    pub(super) fn feedback(&self) -> Vec<Feedback> {
        let (given, stored) = self.reach_of_outside();
        let mut found = BTreeSet::new();
        for procedure in &self.calls.procedures {
            let Some(lines) = self.component.lines(self.solver.program, procedure.kind) else { continue };
            let body = &procedure.body;
            for access in body.accesses.iter().filter(|access| !access.writes) {
                let Some(field) = self.component.field(access.field) else { continue };
                let objects = || self.objects(procedure, access.base);
                let is_stored = |all: &Objects| {
                    objects().any(|it| it.is_none() || all.contains(&it) || all.contains(&None))
                };
                let statement = body.labels.binary_search(&access.at).ok().map(|at| &body.statements[at]);
                let influences = [
                    objects().any(|object| object.is_none_or(|place| !self.is_inside(place.method))),
                    stored.get(&field).is_some_and(is_stored),
                    matches!(statement, Some(&Statement::Load { to, .. }) if self.objects(procedure, to).any(|it| it.is_none() || given.contains(&it))),
                ];
                let influences = Influence::ALL.into_iter().zip(influences).filter(|it| it.1);
                found.extend(influences.map(|(influence, _)| Feedback {
                    field,
                    influence,
                    site: lines.site(access.at),
                }));
            }
        }
        found.into_iter().collect()
    }

    fn is_inside(&self, method: MethodId) -> bool {
        let program = &*self.solver.program;
        match program.methods[method] {
            MethodKind::Lambda(class) => {
                matches!(program.types[class].shape, Shape::Lambda(it) if self.component.has_class(it.host))
            }
            kind => self.component.has(kind),
        }
    }

    fn objects<'s>(
        &'s self,
        procedure: &'s Procedure,
        variable: Var,
    ) -> impl Iterator<Item = Option<Place>> + 's {
        let objects = procedure.instances.iter().flat_map(move |&it| self.solver.objects_in(it, variable));
        objects.filter(|object| is_followed(&self.solver.program.types, object.0)).map(|object| object.1)
    }

    /// The objects that outside code gets, and by field those that it stores to.
    fn reach_of_outside(&self) -> (Objects, FxHashMap<FieldIndex, Objects>) {
        let program = &*self.solver.program;
        let mut given = Objects::default();
        let mut stored = FxHashMap::<_, Objects>::default();
        for procedure in self.calls.procedures.iter().filter(|it| !self.component.has(it.kind)) {
            let body = &procedure.body;
            match procedure.kind {
                MethodKind::Code(_) | MethodKind::Callers => {
                    given.extend(procedure.live.ones().flat_map(|it| self.objects(procedure, Var::at(it))));
                }
                MethodKind::Use(class) => {
                    let classes =
                        program.types[class].supertypes.iter().filter(|&&it| self.component.has_class(it));
                    for (class, member) in classes.flat_map(|&it| {
                        program.types[it]
                            .file
                            .into_iter()
                            .flat_map(move |file| file.fields.iter().map(move |field| (it, field)))
                    }) {
                        let field = program
                            .fields
                            .find(&Field::Declared(class, member.name))
                            .and_then(|it| self.component.field(it));
                        let is_open = || {
                            !member.is(ducat_classfile::access::FINAL)
                                && program.is_field_exposed(class, member)
                        };
                        if let (Some(field), Some(this)) = (field.filter(|_| is_open()), body.parameters[0]) {
                            stored.entry(field).or_default().extend(self.objects(procedure, this));
                        }
                    }
                }
                _ => {}
            }
            for access in body.accesses.iter().filter(|access| access.writes) {
                if let Some(field) = self.component.field(access.field) {
                    stored.entry(field).or_default().extend(self.objects(procedure, access.base));
                }
            }
        }
        (given, stored)
    }
}
