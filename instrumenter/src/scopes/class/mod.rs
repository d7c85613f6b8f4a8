//! The probes of class scope.
//!
//! Each followed field has a shadow in the same object, with the number of the write that last set it. A read
//! passes that number to the runtime. So a pair is exact for each object, and nothing is looked up or kept alive.
//!
//! A shadow must never name a write that is no longer the last. So a method that gets no probes still *erases* the
//! shadows of the fields that it writes.

mod arguments;
mod fields;
mod reads;
mod writes;

use std::collections::BTreeMap;

use ducat_classfile::{Label, Place, display};
use ducat_data::{Layer, Scope};
use ducat_method::members::{Access, Accesses, Accessors, Arguments, Base, WriterIds};
use ducat_method::{Class, Flow, Method};
use ducat_rewritten::MethodMatch;

use super::ScopeProbes;
use crate::probes::edit::{ClassEdit, MethodEdit, PlannedMethod};
use crate::probes::loops::SimpleLoop;
use crate::probes::shadows::MAX_SHADOWS;
use crate::rewrites::clones;
use crate::{Error, ProjectClasses, Result, Role};
use arguments::{Handovers, ReceivedArguments};
use fields::Fields;
use reads::SavedRead;

/// What class scope knows of the class that is being rewritten.
pub(crate) struct ClassScope<'c> {
    project: &'c ProjectClasses<'c>,
    role: Role,
    accessors: Accessors<'c>,
    writer_ids: WriterIds,
    fields: Fields<'c>,
    handovers: Handovers<'c>,
    /// The methods that can have probes, by their positions in the class file.
    methods: BTreeMap<usize, (&'c Flow<'c>, Accesses)>,
}

/// The probes of class scope in one method.
struct ClassProbes<'c> {
    class: &'c ClassScope<'c>,
    accesses: &'c [Access],
    received: Option<ReceivedArguments>,
    saved_reads: Vec<SavedRead<'c>>,
}

impl<'c> ClassScope<'c> {
    /// Adds the shadows of its fields to the class. `flows` are its methods, each with its position.
    pub fn add_shadows(
        class: &'c Class<'c>,
        flows: &'c [(usize, ducat_method::Result<Flow<'c>>)],
        project: &'c ProjectClasses<'c>,
        role: Role,
        edit: &mut ClassEdit,
    ) -> Result<Self> {
        let accessors = Accessors::new(project.finder());
        let writer_ids = WriterIds::of(class.file.bytes);
        let mut methods = BTreeMap::new();
        for (position, flow) in flows {
            if role == Role::Measured
                && let Ok(flow) = flow
                && let Ok(accesses) = Accesses::of(flow, &accessors)
            {
                methods.insert(*position, (flow, accesses));
            }
        }
        let listed: Vec<_> =
            methods.iter().map(|(&position, (flow, accesses))| (position, *flow, accesses)).collect();
        let mut fields = Fields::without_shadows(class, project, role);
        if role == Role::Measured {
            fields.add_shadows(&listed, writer_ids, edit)?;
        }
        let flows = methods.iter().map(|(&position, &(flow, _))| (position, flow)).collect();
        let handovers = Handovers { arguments: Arguments::of(&listed), flows, writer_ids };
        edit.site_count = handovers.key_count();
        Ok(Self { project, role, accessors, writer_ids, fields, handovers, methods })
    }

    pub(super) fn plan(&'c self, method: &PlannedMethod) -> Option<Box<dyn ScopeProbes + 'c>> {
        let (_, accesses) = self.methods.get(&method.position).filter(|_| method.shows_operands())?;
        Some(Box::new(ClassProbes {
            class: self,
            accesses: &accesses.list,
            received: None,
            saved_reads: Vec::new(),
        }))
    }

    /// The constant that names the shadow of the field at a position in the class file, if that has one.
    pub fn shadow_of(&self, field: usize) -> Option<u16> {
        self.fields.own.iter().find(|own| own.position == field).map(|own| own.constant)
    }

    /// Whether every round of a loop accesses the same objects, so that its copy needs no probes for them.
    pub fn allows_copy_of(&self, simple_loop: &SimpleLoop, method_position: usize) -> bool {
        let Some((flow, accesses)) = self.methods.get(&method_position) else { return false };
        let has_same_object = |access: &Access| match access.base {
            Base::This | Base::Outer => true,
            Base::New(made) => !simple_loop.contains(made),
            Base::Held(definition) => {
                flow.definitions[definition].at.is_none_or(|at| !simple_loop.contains(at))
            }
            Base::Aspect | Base::Unknown => false,
        };
        let inside = accesses.list.iter().filter(|access| simple_loop.contains(access.at));
        let mut followed = inside.filter(|access| self.fields.follows(access));
        followed.all(|access| has_same_object(access) && self.fields.is_steady(access))
    }

    /// Adds the erasures to a method that has no probes at all.
    pub fn rewrite_unmeasured<'a>(&self, position: usize, method: &Method<'a>, class: &mut ClassEdit<'a>) {
        let mut edit = MethodEdit::new(class, &method.code);
        let fits = match self.add_erasures(method, &mut edit) {
            Ok(()) => edit.patch.is_empty() || edit.commit(position, &method.code).is_ok(),
            Err(_) => false,
        };
        if !fits {
            class.fields.methods_without_room.push(display(method.member.name).into());
        }
    }

    /// Adds the code that a method without the probes of class scope needs, so that nothing stale is believed.
    pub fn add_erasures(&self, method: &Method, edit: &mut MethodEdit) -> Result<()> {
        self.erase_writes(method, |_| true, edit)?;
        self.set_defaults(method, edit);
        self.drop_stray_handover(method, edit)?;
        erase_clones(method, edit)
    }

    /// Erases the shadows of the fields that another tool's code writes in a method that has probes.
    pub fn erase_added_writes(
        &self,
        method: &Method,
        host: &MethodMatch,
        edit: &mut MethodEdit,
    ) -> Result<()> {
        let is_added = host.added_labels();
        self.erase_writes(method, |at| is_added[at], edit)
    }

    fn erase_writes(
        &self,
        method: &Method,
        is_wanted: impl Fn(Label) -> bool,
        edit: &mut MethodEdit,
    ) -> Result<()> {
        for access in Access::all_in(method, &self.accessors) {
            if access.writes && !access.is_call && is_wanted(access.at) {
                writes::set_shadow(&self.fields, method, &access, None, edit)?;
            }
        }
        Ok(())
    }

    fn set_defaults(&self, method: &Method, edit: &mut MethodEdit) {
        if method.member.name == b"<init>" {
            writes::set_defaults(&self.fields, edit);
        }
    }

    /// For a method that takes no handover. If it may run in place of one that does, the handover must not stay.
    fn drop_stray_handover(&self, method: &Method, edit: &mut MethodEdit) -> Result<()> {
        if self.project.may_override_measured(&method.class.file, method.member, self.role) {
            arguments::drop_handover(Place::Entry, edit)?;
        }
        Ok(())
    }
}

fn erase_clones(method: &Method, edit: &mut MethodEdit) -> Result<()> {
    let (editor, patch) = edit.constants_and_patch();
    clones::erase_in_method(&method.class.file, &method.code, editor, patch)
}

impl ScopeProbes for ClassProbes<'_> {
    fn scope(&self) -> Scope {
        Scope::Class
    }

    fn marker(&self) -> Layer {
        Layer::Class
    }

    fn allows_loop_copies(&self) -> bool {
        true
    }

    /// Probes the uses of parameters and fields.
    fn add_probes(&mut self, method: &PlannedMethod, edit: &mut MethodEdit) -> Result<()> {
        let fields = &self.class.fields;
        self.received = self.class.handovers.receive(method, edit)?;
        reads::probe_c_uses(fields, method, self.accesses, edit)?;
        self.saved_reads = reads::probe_p_uses(fields, method, self.accesses, edit)?;
        Ok(())
    }

    /// Keeps up what the probes read.
    fn add_code_for_every_round(&self, planned: &PlannedMethod, edit: &mut MethodEdit) -> Result<()> {
        let class = self.class;
        let method = &planned.flow.method;
        if let Some(received) = &self.received {
            received.maintain(&mut edit.patch);
        }
        for read in &self.saved_reads {
            read.save(&class.fields, method, edit)?;
        }
        for access in self.accesses.iter().filter(|access| access.writes) {
            let id = class.writer_ids.instruction(planned.position, method.offset(access.at));
            let writer = if access.is_shown { Some(id) } else { None };
            writes::set_shadow(&class.fields, method, access, writer, edit)?;
        }
        class.handovers.pass(planned, edit)?;
        class.set_defaults(method, edit);
        if self.received.is_none() {
            class.drop_stray_handover(method, edit)?;
        }
        erase_clones(method, edit)?;

        edit.sites.ensure_room_for_later_methods()?;
        if usize::from(edit.patch.added_locals()) > 2 * MAX_SHADOWS {
            return Err(Error::TooManyShadows);
        }
        Ok(())
    }
}
