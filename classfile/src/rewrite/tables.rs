//! Moves the offsets in a method's optional tables. Each returns `None` for a malformed table, which
//! is then left out.

use super::Layout;
use crate::annotation::skip_annotation;
use crate::bytes::{Put, Reader};
use crate::code::rows;
use crate::{Code, Label};

pub(super) fn line_numbers(table: &[u8], code: &Code, layout: &Layout) -> Option<Vec<u8>> {
    let moved = rows(table)?.filter_map(|[offset, line]| {
        let label = code.label_from(offset);
        (label < code.instructions.len()).then(|| [debug_start(layout, label), line])
    });
    Some(write_rows(moved))
}

pub(super) fn local_variables(table: &[u8], code: &Code, layout: &Layout) -> Option<Vec<u8>> {
    let moved = rows(table)?.filter_map(|[start, length, name, descriptor, slot]| {
        let [start, length] = moved_range(code, layout, start, length)?;
        Some([start, length, name, descriptor, slot])
    });
    Some(write_rows(moved))
}

/// JVMS 4.7.20. Every field keeps its size, so the offsets are overwritten in a copy.
pub(super) fn type_annotations(table: &[u8], code: &Code, layout: &Layout) -> Option<Vec<u8>> {
    let mut out = table.to_vec();
    let mut overwrite = |at: usize, value: u16| out[at..at + 2].copy_from_slice(&value.to_be_bytes());
    let reader = &mut Reader::new(table);
    for _ in 0..reader.u16().ok()? {
        match reader.u8().ok()? {
            0x40 | 0x41 => {
                for _ in 0..reader.u16().ok()? {
                    let at = reader.position();
                    let (start, length, _slot) = (reader.u16().ok()?, reader.u16().ok()?, reader.u16().ok()?);
                    let [start, length] = moved_range(code, layout, start, length)?;
                    overwrite(at, start);
                    overwrite(at + 2, length);
                }
            }
            // An index into the exception table, whose order is kept.
            0x42 => drop(reader.u16().ok()?),
            target @ 0x43..=0x4B => {
                let at = reader.position();
                overwrite(at, *layout.itself.get(code.label_at(reader.u16().ok()?.into())?)?);
                reader.take(usize::from(target >= 0x47)).ok()?;
            }
            _ => return None,
        }
        let path_length = reader.u8().ok()?;
        reader.take(usize::from(path_length) * 2).ok()?;
        skip_annotation(reader).ok()?;
    }
    Some(out)
}

/// Parameters and the first line still start at 0, before any code at the entry.
fn debug_start(layout: &Layout, label: Label) -> u16 {
    if label == 0 { 0 } else { layout.start[label] }
}

fn moved_range(code: &Code, layout: &Layout, start: u16, length: u16) -> Option<[u16; 2]> {
    let range = code.range(start.into(), usize::from(start) + usize::from(length))?;
    let start = debug_start(layout, range.start);
    Some([start, debug_start(layout, range.end) - start])
}

fn write_rows<const N: usize>(rows: impl Iterator<Item = [u16; N]>) -> Vec<u8> {
    let mut out = vec![0, 0];
    rows.flatten().for_each(|column| out.put_u16(column));
    let count = ((out.len() - 2) / (N * 2)) as u16;
    out[..2].copy_from_slice(&count.to_be_bytes());
    out
}
