//! Turns statements into edges, by the rules of the paper's Figure 6.

use std::collections::BTreeSet;
use std::sync::Arc;

use ducat_classfile::{ClassFile, Code, Member, access, dotted};
use ducat_method::{Class, statements};
use ducat_project::Selection;
use rustc_hash::{FxHashMap, FxHashSet};

use super::class_sets::ClassSets;
use super::{ClassIndex, Edge, Kind, Site};
use crate::points_to::{MethodId, Program, Touch, TypeId, Var};

/// What of a class its source shows.
pub(super) struct Written {
    class: TypeId,
    name: String,
    methods: FxHashSet<u16>,
    /// By method and offset, for each copy.
    sites: FxHashMap<(u16, u16), Arc<Site>>,
    /// The classes that it names for no visible reason. That is all that javac leaves of a constant that it copied.
    named_only: Vec<Vec<u8>>,
}

impl Written {
    /// `None` for a class that only its compiler knows of.
    pub fn of(id: TypeId, bytes: &[u8]) -> Option<Self> {
        let class = Class::parse(bytes).ok()?;
        let methods: FxHashSet<_> = class.written_methods().map(|it| it.0 as u16).collect();
        if methods.is_empty() && class.file.is_synthetic() || class.file.name.ends_with(b"-info") {
            return None;
        }
        let mut sites = FxHashMap::default();
        for statement in statements::of(&class) {
            let site = Arc::new(Site::of(&class, &statement));
            sites.extend(statement.copies.iter().map(|it| ((it.method as u16, it.offset), site.clone())));
        }
        Some(Self {
            class: id,
            name: dotted(class.file.name),
            methods,
            sites,
            named_only: named_only(&class.file),
        })
    }
}

fn named_only(file: &ClassFile) -> Vec<Vec<u8>> {
    let codes = file.methods.iter().filter_map(|method| Code::of(file, method).ok().flatten());
    let operands = codes.flat_map(|code| code.instructions).filter_map(|it| it.constant_index());
    let used: FxHashSet<_> = operands
        .filter_map(|at| file.pool.class_name(at).or_else(|_| file.pool.member(at).map(|it| it.owner)).ok())
        .chain(file.interfaces.iter().copied())
        .chain([file.super_name])
        .collect();
    let outermost = |name: &[u8]| name.split(|&byte| byte == b'$').next().map(<[u8]>::to_vec);
    let names = file.pool.iter().filter_map(|(at, _)| file.pool.class_name(at).ok());
    // The tables of nested classes name the others of the same file, and those around one that it uses.
    let is_explained = |name: &[u8]| {
        outermost(name) == outermost(file.name)
            || used.iter().any(|it| it.strip_prefix(name).is_some_and(|rest| matches!(rest, [] | [b'$', ..])))
    };
    names.filter(|name| !is_explained(name)).map(Vec::from).collect()
}

fn has_constants(file: &ClassFile) -> bool {
    let is_shared = |it: &Member| it.name != b"serialVersionUID" && !it.is(access::PRIVATE);
    file.fields.iter().any(|field| is_shared(field) && field.attribute("ConstantValue").is_some())
}

struct Drawing<'d> {
    sets: &'d ClassSets,
    nodes: FxHashMap<TypeId, ClassIndex>,
    edges: Vec<Edge>,
}

/// The classes' names and the edges, both in order.
pub(super) fn edges(
    program: &mut Program,
    sets: &ClassSets,
    mut written: Vec<Written>,
    shown: &Selection,
) -> (Vec<String>, Vec<Edge>) {
    written.retain(|class| shown.has(&class.name));
    written.sort_by(|one, other| one.name.cmp(&other.name));
    let nodes = written.iter().enumerate().map(|(index, it)| (it.class, index)).collect();
    let mut drawing = Drawing { sets, nodes, edges: Vec::new() };
    for (from, class) in written.iter().enumerate() {
        let Some(file) = program.types[class.class].file else { continue };
        let supertypes =
            file.interfaces.iter().chain([&file.super_name]).map(|name| program.types.named(name));
        drawing.add(from, supertypes, Kind::Inheritance, None);
        let mut named: Vec<_> = class.named_only.iter().map(|name| program.types.named(name)).collect();
        named.retain(|&it| program.types[it].file.is_some_and(has_constants));
        drawing.add(from, named, Kind::Association, None);
    }
    for &(class, index, method) in &sets.methods {
        if let Some(&from) = drawing.nodes.get(&class) {
            drawing.add_method(program, from, &written[from], index, method);
        }
    }
    drawing.edges.sort_unstable();
    drawing.edges.dedup();
    (written.into_iter().map(|class| class.name).collect(), drawing.edges)
}

impl Drawing<'_> {
    fn add(
        &mut self,
        from: ClassIndex,
        to: impl IntoIterator<Item = TypeId>,
        kind: Kind,
        site: Option<&Arc<Site>>,
    ) {
        let ends = to.into_iter().filter_map(|class| self.nodes.get(&class).copied());
        self.edges.extend(ends.map(|to| Edge { from, to, kind, site: site.cloned() }));
    }

    fn add_method(
        &mut self,
        program: &mut Program,
        from: ClassIndex,
        class: &Written,
        index: u16,
        method: MethodId,
    ) {
        let body = program.body(method);
        let sets = self.sets;
        let classes_in = |variable: (MethodId, Var), declared| sets.classes_in(program, variable, declared);
        for &parameter in body.parameters.iter().skip(1).flatten().filter(|_| class.methods.contains(&index))
        {
            let declared = body.declared_type(parameter).unwrap_or(TypeId::OBJECT);
            self.add(from, classes_in((method, parameter), declared), Kind::Association, None);
        }
        for &(offset, touch) in &body.touches {
            let site = class.sites.get(&(index, offset));
            let (mut to, kind, site) = match touch {
                Touch::Receiver { object, .. } if site.is_none() && body.parameters[0] == Some(object) => {
                    continue;
                }
                Touch::Receiver { object, declared } => {
                    // The compiler names `Object` for its methods, whatever the receiver is declared as.
                    let refined = body.declared_type(object).filter(|_| declared == TypeId::OBJECT);
                    (classes_in((method, object), refined.unwrap_or(declared)), Kind::Association, site)
                }
                Touch::Reference { method, object, declared } => {
                    (classes_in((method, object), declared), Kind::Association, None)
                }
                Touch::Static(class) => (BTreeSet::from([class]), Kind::Association, site),
                Touch::Implementation(interface) => (BTreeSet::from([interface]), Kind::Association, None),
                Touch::Creation(class) => (BTreeSet::from([class]), Kind::Aggregation, site),
            };
            // What a compiler adds counts only where it reaches another class.
            if site.is_none() {
                to.remove(&class.class);
            }
            self.add(from, to, kind, site);
        }
    }
}
