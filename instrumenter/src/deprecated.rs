//! TEMPORARY
#![allow(deprecated)]

use ducat_data::{ClassChanges, Scope, ScopeSet};

use crate::{Instrumented, Options, Result, Timing, instrument_class};

#[deprecated(note = "use Options")]
#[derive(Default)]
pub struct Extras<'e> {
    pub changes: Option<&'e ClassChanges>,
    pub has_paths: bool,
}

#[deprecated(note = "use instrument_class(bytes, &Options::default())")]
pub fn instrument(bytes: &[u8]) -> Result<Instrumented> {
    instrument_class(bytes, &Options::default())
}

#[deprecated(note = "use instrument_class with Timing::AheadOfTime")]
pub fn instrument_ahead_with(bytes: &[u8], extras: &Extras) -> Result<Instrumented> {
    let mut scopes = ScopeSet::only(Scope::State);
    if extras.has_paths {
        scopes.insert(Scope::Path);
    }
    let changes = extras.changes.cloned();
    instrument_class(bytes, &Options { scopes, changes, timing: Timing::AheadOfTime, ..Options::default() })
}

#[deprecated(note = "use instrument_class with Timing::AheadOfTime")]
pub fn instrument_ahead(bytes: &[u8]) -> Result<Instrumented> {
    instrument_ahead_with(bytes, &Extras::default())
}

#[deprecated(note = "use ProjectClasses")]
#[derive(Default)]
pub struct Catalog {}

#[deprecated(note = "use Options")]
pub struct Surroundings<'s> {
    pub catalog: &'s Catalog,
    pub find_class: &'s (dyn Fn(&str) -> Option<Vec<u8>> + Send + Sync),
    pub is_measured: bool,
}

#[deprecated(note = "use instrument_class")]
pub fn instrument_in(bytes: &[u8], _: &Extras, around: &Surroundings) -> Result<(Instrumented, ())> {
    let project = crate::ProjectClasses::new(around.find_class);
    let role = if around.is_measured { crate::Role::Measured } else { crate::Role::HoldsInlinedCode };
    let options =
        Options { scopes: Scope::Class.into(), role, project: Some(&project), ..Options::default() };
    Ok((instrument_class(bytes, &options)?, ()))
}

#[deprecated(note = "use instrument_class")]
pub fn instrument_with_relations(bytes: &[u8], _: &Extras, _: Option<()>) -> Result<Instrumented> {
    instrument_class(bytes, &Options { scopes: Scope::Relation.into(), ..Options::default() })
}

#[deprecated(note = "use ContextNumbering")]
#[derive(Clone, Copy)]
pub struct FreeNumbers {
    pub method: usize,
    pub field: usize,
}

impl crate::ContextNumbering for FreeNumbers {
    fn number_methods(&self, _: usize) -> usize {
        self.method
    }

    fn number_field(&self, _: ducat_method::members::FieldRef) -> usize {
        self.field
    }
}

#[deprecated(note = "use instrument_class with Scope::Context")]
pub fn with_contexts(bytes: &[u8], free: FreeNumbers, _: impl Fn(&str) -> bool) -> Result<Vec<u8>> {
    Ok(crate::scopes::context::add_probes(bytes, &crate::ProjectClasses::new(|_| None), &free)?.0)
}

#[deprecated(note = "use read_ahead_of_time")]
pub struct Prepared;

impl Prepared {
    pub fn read(bytes: &[u8]) -> Result<Instrumented> {
        Ok(crate::read_ahead_of_time(bytes)?.instrumented)
    }
}
