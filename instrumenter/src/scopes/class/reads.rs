//! Reports the shadow of a field at each read.
//!
//! A c-use reports it at once. A p-use saves it in a local, and each way out of its decision reports that.

use ducat_classfile::opcode::{GETFIELD, GETSTATIC};
use ducat_classfile::{AddedLocal, Label, Place, Snippet};
use ducat_data::Exit;
use ducat_method::Method;
use ducat_method::members::Access;

use super::fields::{Fields, holder_of_static};
use crate::probes::edit::{MethodEdit, PlannedMethod};
use crate::probes::plan::on_edge;
use crate::runtime::PageMethod;
use crate::{FieldLink, FieldRead, Result, ShadowRef};

const REPORT_WRITER: PageMethod = PageMethod::new("hitWriter", "(II)V");
const GET_SHADOW: PageMethod = PageMethod::new("getShadow", "(Ljava/lang/Object;I)I");
const GET_STATIC_SHADOW: PageMethod = PageMethod::new("getShadow", "(Ljava/lang/Class;I)I");

/// A read of a field, with its way to the shadow.
struct Read<'a> {
    access: &'a Access,
    shadow: ShadowRef,
}

/// A p-use, whose writer's number waits in a local for the decision.
pub(super) struct SavedRead<'a> {
    read: Read<'a>,
    local: AddedLocal,
}

/// The locals in which the blocks that end in their own decision take turns.
#[derive(Default)]
struct SharedLocals {
    locals: Vec<AddedLocal>,
    /// The last label of the block that has them now, and how many it has taken.
    block_end: Label,
    taken: usize,
}

pub(super) fn probe_c_uses(
    fields: &Fields,
    method: &PlannedMethod,
    accesses: &[Access],
    edit: &mut MethodEdit,
) -> Result<()> {
    for access in uses(fields, accesses).filter(|access| access.decision.is_none()) {
        let read = Read::new(fields, &method.flow.method, access, edit);
        let site = read.reserve_sites(fields, method, None, edit)?;
        let report = edit.page_method(REPORT_WRITER)?;
        read.push_shadow(fields, &method.flow.method, edit)?.sipush(site as i16).call(report, 2);
    }
    Ok(())
}

/// The caller must [save](SavedRead::save) each of the results, after all probes.
pub(super) fn probe_p_uses<'a>(
    fields: &Fields,
    method: &PlannedMethod,
    accesses: &'a [Access],
    edit: &mut MethodEdit,
) -> Result<Vec<SavedRead<'a>>> {
    let flow = method.flow;
    let mut shared = SharedLocals::default();
    let mut saved = Vec::new();
    for access in uses(fields, accesses) {
        let Some(decision) = access.decision else { continue };
        let edges: Vec<_> =
            flow.decisions[decision].arms.iter().flat_map(|arm| &arm.edges).copied().collect();
        let block_end = flow.graph.block_at(access.at).last();
        let local = if edges.iter().all(|edge| edge.from == block_end) {
            shared.take(block_end, edit)
        } else {
            edit.add_cleared_local()
        };
        let read = Read::new(fields, &flow.method, access, edit);
        let report = edit.page_method(REPORT_WRITER)?;
        for edge in edges {
            let site = read.reserve_sites(fields, method, Some(flow.exit(edge)), edit)?;
            edit.patch.at(on_edge(edge)).load(local).sipush(site as i16).call(report, 2);
        }
        saved.push(SavedRead { read, local });
    }
    Ok(saved)
}

fn uses<'a>(fields: &Fields, accesses: &'a [Access]) -> impl Iterator<Item = &'a Access> {
    accesses.iter().filter(|access| access.reads && access.is_shown && fields.follows(access))
}

impl SharedLocals {
    fn take(&mut self, block_end: Label, edit: &mut MethodEdit) -> AddedLocal {
        if block_end != self.block_end {
            self.block_end = block_end;
            self.taken = 0;
        }
        if self.taken == self.locals.len() {
            self.locals.push(edit.add_cleared_local());
        }
        self.taken += 1;
        self.locals[self.taken - 1]
    }
}

impl SavedRead<'_> {
    pub fn save(&self, fields: &Fields, method: &Method, edit: &mut MethodEdit) -> Result<()> {
        self.read.push_shadow(fields, method, edit)?.store(self.local);
        Ok(())
    }
}

impl<'a> Read<'a> {
    /// If it needs a link, that shares the first site which [`Self::reserve_sites`] is about to take.
    fn new(fields: &Fields, method: &Method, access: &'a Access, edit: &mut MethodEdit) -> Self {
        if let Some(own) = fields.nameable_shadow(method, access) {
            return Self { access, shadow: ShadowRef::Own(own) };
        }
        let site = edit.sites.next();
        edit.field_links.push(FieldLink { site, field: access.field.clone(), writer: None });
        Self { access, shadow: ShadowRef::Linked(site) }
    }

    /// Takes a bit for each writer that the field can have, and returns the first site.
    fn reserve_sites(
        &self,
        fields: &Fields,
        method: &PlannedMethod,
        exit: Option<Exit>,
        edit: &mut MethodEdit,
    ) -> Result<u16> {
        let width = fields.width_of(self.access);
        let first_site = edit.sites.reserve(width)?;
        let offset = method.flow.method.offset(self.access.at);
        let method = method.position as u16;
        edit.field_reads.push(FieldRead { first_site, width, shadow: self.shadow, method, offset, exit });
        Ok(first_site)
    }

    /// Starts code that has the value of the shadow on top of the stack.
    fn push_shadow<'e>(
        &self,
        fields: &Fields,
        method: &Method,
        edit: &'e mut MethodEdit,
    ) -> Result<Snippet<'e>> {
        let access = self.access;
        let mut code;
        match self.shadow {
            ShadowRef::Own(own) if access.field.is_static => {
                code = edit.patch.at(Place::Before(access.at));
                code.field(GETSTATIC, fields.own[own].constant);
            }
            ShadowRef::Own(own) => {
                code = edit.patch.at(Place::Before(access.at));
                code.copy_object(access.above).field(GETFIELD, fields.own[own].constant);
            }
            ShadowRef::Linked(site) if access.field.is_static => {
                let get = edit.page_method(GET_STATIC_SHADOW)?;
                let holder = holder_of_static(method, access, edit)?;
                // The read may be what initialises the class.
                let place =
                    if access.writes { Place::Before(access.at) } else { Place::FallThrough(access.at) };
                code = edit.patch.at(place);
                code.push_class(holder).sipush(site as i16).ask(get, 2);
            }
            ShadowRef::Linked(site) => {
                let get = edit.page_method(GET_SHADOW)?;
                code = edit.patch.at(Place::Before(access.at));
                code.copy_object(access.above).sipush(site as i16).ask(get, 2);
            }
        }
        Ok(code)
    }
}
