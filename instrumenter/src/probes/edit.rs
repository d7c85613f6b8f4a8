//! A class and a method while they are being rewritten.

use ducat_classfile::{AddedLocal, ClassEditor, Code, Patch, Place};
use ducat_data::Claim;
use ducat_method::Flow;

use super::field_table::{FieldLink, FieldRead, FieldTable};
use super::inlining::InliningPolicy;
use super::plan::{self, Detail, Probe};
use super::sites::SiteAllocator;
use crate::Result;
use crate::runtime::{PageMethod, UNPLACED_PAGE};

/// A class with the methods that have been rewritten so far.
pub(crate) struct ClassEdit<'a> {
    pub editor: ClassEditor<'a, 'a>,
    pub site_count: u16,
    pub fields: FieldTable,
    /// The constants that have been made, since the editor searches the whole pool for each.
    page_methods: Vec<(PageMethod, u16)>,
}

/// A method, with the probes that method scope gives it.
pub(crate) struct PlannedMethod<'m, 'a> {
    /// Its position in the class file.
    pub position: usize,
    pub flow: &'m Flow<'a>,
    pub probes: Vec<Probe>,
    pub inlining: InliningPolicy,
}

/// One attempt to rewrite a method. Until it is committed, the class gets nothing from it but constants.
pub(crate) struct MethodEdit<'e, 'a> {
    class: &'e mut ClassEdit<'a>,
    pub patch: Patch,
    pub sites: SiteAllocator,
    pub field_links: Vec<FieldLink>,
    pub field_reads: Vec<FieldRead>,
}

impl<'a> ClassEdit<'a> {
    pub fn new(editor: ClassEditor<'a, 'a>) -> Self {
        Self { editor, site_count: 0, fields: FieldTable::default(), page_methods: Vec::new() }
    }
}

impl<'m, 'a> PlannedMethod<'m, 'a> {
    pub fn new(position: usize, flow: &'m Flow<'a>, detail: Detail) -> Self {
        let probes = plan::probes(flow, detail);
        let inlining = InliningPolicy::of(flow, probes.len());
        Self { position, flow, probes, inlining }
    }
}

impl<'e, 'a> MethodEdit<'e, 'a> {
    pub fn new(class: &'e mut ClassEdit<'a>, code: &Code) -> Self {
        let sites = SiteAllocator::starting_at(class.site_count);
        Self { class, patch: Patch::new(code), sites, field_links: Vec::new(), field_reads: Vec::new() }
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

    /// Puts the new code into the class, unless it is too large. `position` is the method's in the class file.
    pub fn commit(self, position: usize, code: &Code<'a>) -> Result<Vec<Claim>> {
        self.class.editor.rewrite(position, code, &self.patch)?;
        self.class.site_count = self.sites.next();
        self.class.fields.links.extend(self.field_links);
        self.class.fields.reads.extend(self.field_reads);
        Ok(self.sites.into_claims())
    }
}
