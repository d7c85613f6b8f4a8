//! Classes that are rewritten ahead of time. Each carries its own site table, in an attribute.

use ducat_classfile::ClassFile;
use ducat_method::{Class, ClassChanges};
use serde::{Deserialize, Serialize};

use crate::{ClassId, Error, Extras, Instrumented, Result, SiteTable, add_probes};

const ATTRIBUTE: &str = "DucatProbes";

/// Holds what state scope took for definitions.
const CHANGES: &str = "DucatChanges";

/// The first byte of the attribute.
const FORMAT: u8 = 1;

/// What the attribute holds.
#[derive(Debug, Serialize, Deserialize)]
pub struct Prepared {
    pub original: ClassId,
    pub table: SiteTable,
}

impl Prepared {
    pub fn read(bytes: &[u8]) -> Result<Self> {
        match ClassFile::parse(bytes)?.attribute(ATTRIBUTE) {
            Some([FORMAT, data @ ..]) => postcard::from_bytes(data).map_err(|_| Error::BadTable),
            _ => Err(Error::BadTable),
        }
    }

    /// `None` unless the class was rewritten for state scope.
    pub fn changes(bytes: &[u8]) -> Option<ClassChanges> {
        postcard::from_bytes(ClassFile::parse(bytes).ok()?.attribute(CHANGES)?).ok()
    }
}

/// Rewrites a class so that the agent has only to relocate it. One with nothing to probe stays as it is.
pub fn instrument_ahead(bytes: &[u8]) -> Result<Instrumented> {
    instrument_ahead_with(bytes, &Extras::default())
}

/// The same, with the probes of deeper scopes.
pub fn instrument_ahead_with(bytes: &[u8], extras: &Extras) -> Result<Instrumented> {
    let class = Class::parse(bytes)?;
    let (mut editor, table) = add_probes(&class, extras)?;
    if table.sites == 0 {
        return Ok(Instrumented { bytes: bytes.to_vec(), table });
    }
    let prepared = Prepared { original: ClassId::of(bytes), table };
    let data = postcard::to_extend(&prepared, vec![FORMAT]).map_err(|_| Error::BadTable)?;
    editor.add_attribute(ATTRIBUTE, data)?;
    if let Some(changes) = extras.changes {
        editor.add_attribute(CHANGES, postcard::to_stdvec(changes).map_err(|_| Error::BadTable)?)?;
    }
    Ok(Instrumented { bytes: editor.finish(), table: prepared.table })
}
