//! Classes that are rewritten ahead of time. Each carries its own site table, in an attribute.

use ducat_classfile::{ClassEditor, ClassFile};
use ducat_data::{ClassChanges, ClassId, EmbeddedTable, SiteTable};

use crate::{Error, Instrumented, Result};

/// Holds [`FORMAT`], and then an [`EmbeddedTable`].
const TABLE_ATTRIBUTE: &str = "DucatProbes";

/// Holds what state scope took for definitions.
const CHANGES_ATTRIBUTE: &str = "DucatChanges";

const FORMAT: u8 = 1;

/// A class that was rewritten ahead of time.
pub struct AheadOfTimeClass {
    pub instrumented: Instrumented,
    /// The class as the compiler wrote it.
    pub original_id: ClassId,
    /// `None` unless the class was rewritten for state scope.
    pub changes: Option<ClassChanges>,
}

/// Reads what a class that was rewritten ahead of time says about its probes.
pub fn read_ahead_of_time(bytes: &[u8]) -> Result<AheadOfTimeClass> {
    let class = ClassFile::parse(bytes)?;
    let Some([FORMAT, data @ ..]) = class.attribute(TABLE_ATTRIBUTE) else { return Err(Error::BadTable) };
    let EmbeddedTable { original, table } = postcard::from_bytes(data).map_err(|_| Error::BadTable)?;
    let changes = class.attribute(CHANGES_ATTRIBUTE).and_then(|data| postcard::from_bytes(data).ok());
    Ok(AheadOfTimeClass {
        instrumented: Instrumented::new(bytes.into(), table),
        original_id: original,
        changes,
    })
}

/// Finishes a class with the attributes that [`read_ahead_of_time`] reads.
pub(crate) fn embed(
    mut editor: ClassEditor,
    original: &[u8],
    table: &SiteTable,
    changes: Option<&ClassChanges>,
) -> Result<Vec<u8>> {
    let embedded = EmbeddedTable { original: ClassId::of(original), table: table.clone() };
    let data = postcard::to_extend(&embedded, vec![FORMAT]);
    editor.add_attribute(TABLE_ATTRIBUTE, data.map_err(|_| Error::BadTable)?)?;
    if let Some(changes) = changes {
        editor
            .add_attribute(CHANGES_ATTRIBUTE, postcard::to_stdvec(changes).map_err(|_| Error::BadTable)?)?;
    }
    Ok(editor.finish())
}
