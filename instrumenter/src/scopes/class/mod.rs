//! The probes of class scope.
//!
//! Each followed field has a shadow in the same object, with the number of the write that last set it. A read
//! passes that number to the runtime. So a pair is exact for each object, and nothing is looked up or kept alive.

mod arguments;
#[path = "project.rs"]
mod catalog;
#[path = "../../rewrites/clones.rs"]
mod clones;
mod fields;
#[path = "table.rs"]
mod wiring;

pub use catalog::{Catalog, Surroundings};
pub use clones::with_clones_erased;
pub use wiring::{FieldLink, FieldShadow, SHADOW_SUFFIX, Source, WatchedRead, Wiring};

use std::collections::BTreeMap;

use ducat_classfile::{AddedLocal, ClassEditor, Patch, Place};
use ducat_method::members::{Access, Accesses, Accessors, Arguments, Base, WriterIds};
use ducat_method::{Class, Flow, Method};

use crate::circuits::Circuit;
use crate::draft::Draft;
use crate::runtime::UNPLACED_PAGE;
use crate::shadows::MAX_SHADOWS;
use crate::{Error, Result};
use fields::Fields;

/// The rest of a page is kept for the method scope of the class's later methods.
const MAX_SITES: u16 = 50_000;

/// What a method's rewrite adds to.
pub(crate) struct Bench<'b, 'a> {
    pub editor: &'b mut ClassEditor<'a, 'a>,
    pub patch: &'b mut Patch,
    pub draft: &'b mut Draft,
}

pub(crate) struct Members<'m> {
    surroundings: &'m Surroundings<'m>,
    accessors: Accessors<'m>,
    ids: WriterIds,
    fields: Fields<'m>,
    /// The methods that can have probes, by their positions in the class file.
    methods: BTreeMap<usize, (&'m Flow<'m>, Accesses)>,
    arguments: Arguments,
}

impl Bench<'_, '_> {
    /// The store at the entry lets every frame declare it.
    fn add_local(&mut self) -> AddedLocal {
        let local = self.patch.add_local();
        self.patch.at(Place::Entry).push(0).store(local);
        local
    }

    /// A method of the class's page, whose last argument is a site.
    fn entry(&mut self, name: &str, descriptor: &str) -> Result<u16> {
        Ok(self.editor.method_ref(UNPLACED_PAGE, name, descriptor)?)
    }
}

impl<'m> Members<'m> {
    /// Adds the shadows to the class.
    pub fn of(
        class: &'m Class<'m>,
        flows: &'m [(usize, ducat_method::Result<Flow<'m>>)],
        surroundings: &'m Surroundings<'m>,
        editor: &mut ClassEditor,
    ) -> Result<Self> {
        let accessors = Accessors::new(surroundings.find_class);
        let ids = WriterIds::of(class.file.bytes);
        let methods = flows.iter().filter(|_| surroundings.is_measured).filter_map(|(index, flow)| {
            let flow = flow.as_ref().ok()?;
            Some((*index, (flow, Accesses::of(flow, &accessors).ok()?)))
        });
        let methods: BTreeMap<_, _> = methods.collect();
        let listed: Vec<_> =
            methods.iter().map(|(&index, (flow, accesses))| (index, *flow, accesses)).collect();
        let fields = Fields::add(class, &listed, ids, surroundings, editor)?;
        let arguments = Arguments::of(&listed);
        Ok(Self { surroundings, accessors, ids, fields, methods, arguments })
    }

    /// The sites and the wiring that the class has before any method. Each callee has a site as its key.
    pub fn start(&self) -> (u16, Wiring) {
        (
            self.arguments.parameters.len() as u16,
            Wiring { shadows: self.fields.shadows(), ..Wiring::default() },
        )
    }

    pub fn can_probe(&self, method: usize) -> bool {
        self.methods.contains_key(&method)
    }

    /// Whether every round of a loop accesses the same objects, so that its copy needs no probes for them.
    pub fn repeats_itself(&self, method: usize, flow: &Flow, circuit: &Circuit) -> bool {
        let is_inside = |label| circuit.labels().any(|it| it == label);
        let is_same_object = |access: &Access| match access.base {
            Base::This | Base::Outer => true,
            Base::New(made) => !is_inside(made),
            Base::Held(definition) => !flow.definitions[definition].at.is_some_and(is_inside),
            Base::Aspect | Base::Unknown => false,
        };
        self.methods.get(&method).is_some_and(|(_, accesses)| {
            let mut inside = accesses.list.iter().filter(|it| is_inside(it.at) && self.fields.follows(it));
            inside.all(|access| is_same_object(access) && self.fields.is_steady(access))
        })
    }

    /// What follows the probes stays in the copies of loops.
    pub fn add_probes(&self, method: usize, flow: &Flow, bench: &mut Bench) -> Result<()> {
        let accesses = &self.methods[&method].1.list;
        let received = self.receive_arguments(method, flow, bench)?;
        self.fields.probe_c_uses(method, flow, accesses, bench)?;
        let saved = self.fields.probe_p_uses(method, flow, accesses, bench)?;
        bench.patch.leave_out_of_copies();
        for received in received.iter() {
            received.maintain(bench);
        }
        self.fields.save_for_p_uses(flow, &saved, bench)?;
        for access in accesses.iter().filter(|access| access.writes) {
            let writer = access.is_shown.then(|| self.ids.instruction(method, flow.method.offset(access.at)));
            self.fields.note_write(&flow.method, access, writer, bench)?;
        }
        self.pass_arguments(method, flow, bench)?;
        self.add_upkeep(&flow.method, received.is_some(), bench)?;
        match (bench.draft.sites > MAX_SITES, usize::from(bench.patch.added_locals()) > 2 * MAX_SHADOWS) {
            (true, _) => Err(Error::TooManySites),
            (_, true) => Err(Error::TooManyShadows),
            _ => Ok(()),
        }
    }

    pub fn add_erasures(&self, method: &Method, bench: &mut Bench) -> Result<()> {
        for access in Access::all_in(method, &self.accessors).iter().filter(|it| it.writes && !it.is_call) {
            self.fields.note_write(method, access, None, bench)?;
        }
        self.add_upkeep(method, false, bench)
    }

    /// What keeps a shadow or a handed-over argument from being believed when it is stale.
    fn add_upkeep(&self, method: &Method, has_received: bool, bench: &mut Bench) -> Result<()> {
        if method.member.name == b"<init>" {
            self.fields.set_defaults(bench);
        }
        if !has_received && self.surroundings.may_intercept(&method.class.file, method.member) {
            arguments::drop_handover(Place::Entry, bench)?;
        }
        clones::erase_in(&method.class.file, &method.code, bench.editor, bench.patch)
    }
}
