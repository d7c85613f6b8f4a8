//! Turns statements into edges, by the rules of the paper's Figure 6.

use std::collections::BTreeSet;
use std::sync::Arc;

use ducat_classfile::{Member, access};
use rustc_hash::FxHashMap;

use super::class_sets::{ClassSets, ProjectMethod};
use super::diagram::{ClassIndex, Edge, EdgeStatement, Kind};
use super::written::WrittenClass;
use crate::budget::{Limit, Meter};
use crate::points_to::{ClassDependence, ObjectMethod, Program, TypeId};

/// The edges among some classes, in order.
pub(super) fn edges_among(
    classes: &[WrittenClass],
    sets: &ClassSets,
    program: &mut Program,
    meter: &Meter,
) -> Result<Vec<Edge>, Limit> {
    let index_of = classes.iter().enumerate().map(|(index, class)| (class.id, index)).collect();
    let mut builder = EdgeBuilder { classes, sets, index_of, edges: Vec::new() };
    for from in 0..classes.len() {
        builder.add_class(program, from);
    }
    for &method in &sets.methods {
        if let Some(&from) = builder.index_of.get(&method.declaration.class) {
            builder.add_method(program, from, method);
            meter.check()?;
        }
    }
    builder.edges.sort_unstable();
    builder.edges.dedup();
    Ok(builder.edges)
}

struct EdgeBuilder<'b> {
    classes: &'b [WrittenClass],
    sets: &'b ClassSets,
    index_of: FxHashMap<TypeId, ClassIndex>,
    edges: Vec<Edge>,
}

impl EdgeBuilder<'_> {
    /// Adds an edge to each of `to` that is in the diagram.
    fn add(
        &mut self,
        from: ClassIndex,
        to: impl IntoIterator<Item = TypeId>,
        kind: Kind,
        statement: Option<&Arc<EdgeStatement>>,
    ) {
        for class in to {
            if let Some(&to) = self.index_of.get(&class) {
                self.edges.push(Edge { from, to, kind, site: statement.cloned() });
            }
        }
    }

    /// Adds the edges to a class's supertypes, to the classes whose constants it has copies of, and from a repository to
    /// what its implementation uses.
    fn add_class(&mut self, program: &mut Program, from: ClassIndex) {
        let class = &self.classes[from];
        let types = &mut program.types;
        let Some(file) = types[class.id].file else { return };
        self.add(from, file.supertypes().map(|name| types.named(name)), Kind::Inheritance, None);
        if types.is_repository(class.id) {
            self.add(from, types.fragments_of(class.id), Kind::Association, None);
            self.add(from, types.entities_of(class.id), Kind::Association, None);
        }
        for name in &class.only_named {
            let named = types.named(name);
            if types[named].file.is_some_and(|file| file.fields.iter().any(is_shared_constant)) {
                self.add(from, [named], Kind::Association, None);
            }
        }
    }

    fn add_method(&mut self, program: &mut Program, from: ClassIndex, method: ProjectMethod) {
        let class = &self.classes[from];
        let sets = self.sets;
        let position = method.declaration.index;
        let body = program.body(method.id);
        let types = &program.types;
        // Any object may be passed to `equals`, which only asks for its class before it casts.
        let is_equals = ObjectMethod::of(program.member(method.declaration)) == Some(ObjectMethod::Equals);
        if class.methods.contains(&position) && !is_equals {
            for parameter in body.reference_parameters() {
                let declared = body.declared_type(parameter).unwrap_or(TypeId::OBJECT);
                self.add(
                    from,
                    sets.classes_in(types, method.id, parameter, declared),
                    Kind::Association,
                    None,
                );
            }
        }
        for &(offset, dependence) in &body.dependences {
            let mut statement = class.statement_at(position, offset);
            if is_equals && statement.is_some_and(|statement| statement.member == "getClass") {
                continue;
            }
            let mut kind = Kind::Association;
            let mut to = match dependence {
                ClassDependence::Receiver { object, .. }
                    if statement.is_none() && body.receiver() == Some(object) =>
                {
                    continue;
                }
                ClassDependence::Receiver { object, mut declared } => {
                    // The compiler names `Object` for its methods, whatever the receiver is declared as.
                    if declared == TypeId::OBJECT {
                        declared = body.declared_type(object).unwrap_or(declared);
                    }
                    sets.classes_in(types, method.id, object, declared)
                }
                ClassDependence::Static(declarer) => BTreeSet::from([declarer]),
                ClassDependence::Creation(created) => {
                    kind = Kind::Aggregation;
                    BTreeSet::from([created])
                }
                ClassDependence::Reference { method, object, declared } => {
                    statement = None;
                    sets.classes_in(types, method, object, declared)
                }
                ClassDependence::Implementation(interface) => {
                    statement = None;
                    BTreeSet::from([interface])
                }
            };
            // What a compiler adds counts only where it reaches another class.
            if statement.is_none() {
                to.remove(&class.id);
            }
            self.add(from, to, kind, statement);
        }
    }
}

fn is_shared_constant(field: &Member) -> bool {
    field.attribute("ConstantValue").is_some()
        && !field.is(access::PRIVATE)
        && field.name != b"serialVersionUID"
}
