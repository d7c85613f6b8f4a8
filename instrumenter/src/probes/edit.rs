//! A class and a method while they are being rewritten.

use ducat_classfile::{AddedLocal, AddedReference, ClassEditor, ClassFile, Code, Label, Patch, Place};
use ducat_data::Claim;
use ducat_method::Flow;
use ducat_rewritten::MethodMatch;
use fixedbitset::FixedBitSet;

use super::cleanups::{self, Cleanup};
use super::field_table::{FieldLink, FieldRead, FieldTable};
use super::inlining::InliningPolicy;
use super::plan::{self, Detail, Probe};
use super::pressure;
use super::sites::SiteAllocator;
use crate::runtime::{PageMethod, UNPLACED_PAGE};
use crate::{FlowUse, Result};

/// A class with the methods that have been rewritten so far.
pub(crate) struct ClassEdit<'a> {
    file: &'a ClassFile<'a>,
    pub editor: ClassEditor<'a, 'a>,
    pub site_count: u16,
    pub fields: FieldTable,
    pub flow_uses: Vec<FlowUse>,
    /// The constants that have been made, since the editor searches the whole pool for each.
    page_methods: Vec<(PageMethod, u16)>,
    /// The positions of the methods that have their new code.
    committed: FixedBitSet,
}

/// A method, with the probes that method scope gives it.
pub(crate) struct PlannedMethod<'m, 'a> {
    /// Its position in the class file.
    pub position: usize,
    pub flow: &'m Flow<'a>,
    pub probes: Vec<Probe>,
    pub inlining: InliningPolicy,
    pub host: Host<'m, 'a>,
}

/// The code that gets a method's probes.
#[derive(Clone, Copy)]
pub(crate) enum Host<'h, 'a> {
    Itself,
    /// The method as another tool has rewritten it.
    Rewritten(&'h MethodMatch<'a>),
    /// Another tool has replaced or removed it. The probes still get sites, so that their facts count as missed.
    Nowhere,
}

/// One attempt to rewrite a method. Until it is committed, the class gets nothing from it but constants.
pub(crate) struct MethodEdit<'e, 'a> {
    class: &'e mut ClassEdit<'a>,
    /// Present while the patch has the places of an original, and is meant for this rewritten code.
    host: Option<&'e MethodMatch<'a>>,
    pub patch: Patch,
    pub sites: SiteAllocator,
    pub field_links: Vec<FieldLink>,
    pub field_reads: Vec<FieldRead>,
    pub flow_uses: Vec<FlowUse>,
    cleanups: Vec<Cleanup>,
}

impl<'a> ClassEdit<'a> {
    pub fn new(file: &'a ClassFile<'a>) -> Self {
        Self {
            file,
            editor: ClassEditor::new(file),
            flow_uses: Vec::new(),
            site_count: 0,
            fields: FieldTable::default(),
            page_methods: Vec::new(),
            committed: FixedBitSet::new(),
        }
    }

    /// `method` is a position in the class that is being edited.
    pub fn has_rewritten(&self, method: usize) -> bool {
        self.committed.contains(method)
    }
}

impl<'m, 'a> PlannedMethod<'m, 'a> {
    pub fn new(position: usize, flow: &'m Flow<'a>, detail: Detail, host: Host<'m, 'a>) -> Self {
        let probes = plan::probes(flow, detail);
        let inlining = InliningPolicy::of(flow, probes.len());
        Self { position, flow, probes, inlining, host }
    }

    /// For a method that nobody wrote, which values only pass through.
    pub fn without_probes(position: usize, flow: &'m Flow<'a>, host: Host<'m, 'a>) -> Self {
        Self { position, flow, probes: Vec::new(), inlining: InliningPolicy::of(flow, 0), host }
    }

    /// Whether each instruction finds its operands on the stack at its place, so that a probe can look at them.
    pub fn shows_operands(&self) -> bool {
        match self.host {
            Host::Itself => true,
            Host::Rewritten(host) => !host.has_wrapped_instruction(),
            Host::Nowhere => false,
        }
    }
}

impl<'e, 'a> MethodEdit<'e, 'a> {
    pub fn new(class: &'e mut ClassEdit<'a>, code: &Code) -> Self {
        let sites = SiteAllocator::starting_at(class.site_count);
        Self {
            class,
            host: None,
            patch: Patch::new(code),
            sites,
            field_links: Vec::new(),
            field_reads: Vec::new(),
            flow_uses: Vec::new(),
            cleanups: Vec::new(),
        }
    }

    /// An edit that is described in the places of the original, until it is [moved](Self::move_to_host).
    pub fn for_host(class: &'e mut ClassEdit<'a>, host: &'e MethodMatch<'a>) -> Self {
        Self { host: Some(host), ..Self::new(class, &host.code) }
    }

    pub fn move_to_host(&mut self) {
        let Some(host) = self.host.take() else { return };
        self.patch.move_code(|place| host.places_of(place));
        if host.has_added_code() {
            // An added handler may be reached before a store that every path of the original passes.
            self.patch.clear_locals_first();
        }
    }

    /// The slot that one of the original's locals has in the code that is being edited.
    pub fn slot_of(&self, original: &Code, slot: u16) -> u16 {
        self.host.map_or(slot, |host| host.slot_of(original, slot))
    }

    /// Whether another tool has turned the field access at an original label into a call.
    pub fn has_accessor_at(&self, label: Label) -> bool {
        self.host.is_some_and(|host| {
            host.counterpart(label).is_some_and(|at| host.accessor_calls.contains_key(&at))
        })
    }

    /// The class's editor, which makes constants.
    pub fn constants(&mut self) -> &mut ClassEditor<'a, 'a> {
        &mut self.class.editor
    }

    pub fn constants_and_patch(&mut self) -> (&mut ClassEditor<'a, 'a>, &mut Patch) {
        (&mut self.class.editor, &mut self.patch)
    }

    /// The constant that names a method of the class's page.
    pub fn page_method(&mut self, method: PageMethod) -> Result<u16> {
        if let Some(&(_, constant)) = self.class.page_methods.iter().find(|(known, _)| *known == method) {
            return Ok(constant);
        }
        let constant = self.constants().method_ref(UNPLACED_PAGE, method.name, method.descriptor)?;
        self.class.page_methods.push((method, constant));
        Ok(constant)
    }

    /// A local that is set to 0 at the entry, which lets every frame declare it.
    pub fn add_cleared_local(&mut self) -> AddedLocal {
        let local = self.patch.add_local();
        self.patch.at(Place::Entry).push(0).store(local);
        local
    }

    /// A local for an object of the class with this internal name, which is `null` from the entry on.
    pub fn add_null_reference(&mut self, class: &'static str) -> AddedReference {
        let local = self.patch.add_reference(class);
        self.patch.at(Place::Entry).push_null().store_reference(local);
        local
    }

    /// Runs a cleanup after every exception, whether or not the method catches it. `original` is the method's code.
    pub fn on_exception(&mut self, original: &Code, cleanup: Cleanup) {
        cleanup.add_to_handlers(original, &mut self.patch);
        self.cleanups.push(cleanup);
    }

    /// Puts the new code into the class, unless it is too large. `position` is the method's in the class file.
    pub fn commit(mut self, position: usize, code: &Code<'a>) -> Result<Vec<Claim>> {
        let file = self.class.file;
        cleanups::add_unwinders(&self.cleanups, file, &file.methods[position], code, &mut self.patch);
        let editor = &mut self.class.editor;
        let relieved = pressure::relieve(&self.patch, code);
        if relieved.is_none_or(|patch| editor.rewrite(position, code, &patch).is_err()) {
            editor.rewrite(position, code, &self.patch)?;
        }
        self.class.committed.grow_and_insert(position);
        Ok(self.keep_sites())
    }

    /// Ends the edit without putting its code anywhere.
    pub fn keep_sites(self) -> Vec<Claim> {
        self.class.site_count = self.sites.next();
        self.class.fields.links.extend(self.field_links);
        self.class.fields.reads.extend(self.field_reads);
        self.class.flow_uses.extend(self.flow_uses);
        self.sites.into_claims()
    }
}
