//! What [`instrument_class`](crate::instrument_class) returns.

use ducat_data::SiteTable;

use crate::{ContextPoints, FieldTable, FlowUse};

/// A class with probes, and what the agent must know to understand them.
pub struct Instrumented {
    pub bytes: Vec<u8>,
    pub table: SiteTable,
    /// Empty without class scope.
    pub fields: FieldTable,
    /// Empty without flow scope.
    pub flow_uses: Vec<FlowUse>,
    /// `None` without context scope, and for a class that has no room for it at all.
    pub contexts: Option<ContextPoints>,
    /// The names of the methods that have no probes, since another tool has rewritten them beyond recognition.
    pub unmatched_methods: Vec<String>,
}

impl Instrumented {
    /// A class whose table says all about its probes.
    pub fn new(bytes: Vec<u8>, table: SiteTable) -> Self {
        Self {
            bytes,
            table,
            fields: FieldTable::default(),
            flow_uses: Vec::new(),
            contexts: None,
            unmatched_methods: Vec::new(),
        }
    }

    /// For each site, the bits after which it has nothing new to report.
    pub fn complete_masks(&self) -> Vec<u32> {
        let mut masks = self.table.complete_masks();
        // A class that has yet to load may write the field.
        for read in &self.fields.reads {
            masks[read.first_site.into()..][..read.width.into()].fill(u32::MAX);
        }
        masks
    }
}
