//! Steps over annotations (JVMS 4.7.16), whose values nothing here needs.

use crate::bytes::Reader;
use crate::{Error, Result};

/// Bounds recursion on damaged input.
const MAX_NESTING: u32 = 64;

/// Reads one annotation and returns the constant index of its type.
pub(crate) fn skip_annotation(reader: &mut Reader) -> Result<u16> {
    skip_nested(reader, 0)
}

fn skip_nested(reader: &mut Reader, depth: u32) -> Result<u16> {
    let type_index = reader.u16()?;
    for _ in 0..reader.u16()? {
        reader.u16()?;
        skip_value(reader, depth)?;
    }
    Ok(type_index)
}

fn skip_value(reader: &mut Reader, depth: u32) -> Result<()> {
    if depth > MAX_NESTING {
        return Err(Error::Malformed("its annotations are nested too deeply"));
    }
    match reader.u8()? {
        b'e' => reader.u32().map(drop),
        b'@' => skip_nested(reader, depth + 1).map(drop),
        b'[' => (0..reader.u16()?).try_for_each(|_| skip_value(reader, depth + 1)),
        _ => reader.u16().map(drop),
    }
}
