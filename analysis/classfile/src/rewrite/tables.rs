//! Moves the offsets in a method's tables. Each returns `None` for a table that is malformed or has
//! become too long.

use std::ops::Range;

use super::{Layout, Patch};
use crate::annotation::skip_annotation;
use crate::bytes::{Put, Reader};
use crate::code::rows;
use crate::{Code, Handler, Label};

pub(super) fn handlers(code: &Code, patch: &Patch, layout: &Layout) -> Option<Vec<u8>> {
    let unwinders = patch.unwinders.iter().zip(&layout.unwinders);
    let unwinders =
        unwinders.map(|(it, &target)| [layout.start[it.range.start], layout.start[it.range.end], target, 0]);
    let own = code.handlers.iter().flat_map(|handler| {
        let row =
            |span: Range<u16>| [span.start, span.end, layout.landing[handler.target], handler.catch_type];
        handler_spans(handler, layout).into_iter().map(row)
    });
    write_rows(own.chain(unwinders))
}

fn handler_spans(handler: &Handler, layout: &Layout) -> Vec<Range<u16>> {
    layout.spans(&handler.range, layout.start[handler.range.start]..layout.start[handler.range.end])
}

pub(super) fn line_numbers(table: &[u8], code: &Code, layout: &Layout) -> Option<Vec<u8>> {
    let moved = rows(table)?.filter_map(|[offset, line]| {
        let label = code.label_from(offset);
        (label < code.instructions.len()).then(|| [debug_start(layout, label), line])
    });
    let lines = if layout.copies.is_empty() { Vec::new() } else { code.lines() };
    // A copy starts and ends on the line of its head.
    let neighbours = layout.copies.iter().flat_map(|copy| {
        [copy.head].into_iter().chain(copy.parts.iter().map(|part| part.0)).zip(&copy.parts)
    });
    let changes = neighbours.filter(|(before, part)| lines[*before] != lines[part.0]);
    write_rows(moved.chain(changes.map(|(_, (label, bytes))| [bytes.start, lines[*label]])))
}

pub(super) fn local_variables(table: &[u8], code: &Code, layout: &Layout) -> Option<Vec<u8>> {
    let moved = rows(table)?.filter_map(|[start, length, name, descriptor, slot]| {
        let (labels, whole) = moved_range(code, layout, start, length)?;
        let row = move |span: Range<u16>| [span.start, span.end - span.start, name, descriptor, slot];
        Some(layout.spans(&labels, whole).into_iter().map(row))
    });
    write_rows(moved.flatten())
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
                    let start = reader.u16().ok()?;
                    let length = reader.u16().ok()?;
                    let _slot = reader.u16().ok()?;
                    let (_, moved) = moved_range(code, layout, start, length)?;
                    overwrite(at, moved.start);
                    overwrite(at + 2, moved.end - moved.start);
                }
            }
            // An index into the exception table, whose order is kept.
            0x42 => {
                let at = reader.position();
                let earlier = code.handlers.get(..reader.u16().ok()?.into())?;
                overwrite(at, earlier.iter().map(|it| handler_spans(it, layout).len()).sum::<usize>() as u16);
            }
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

fn moved_range(code: &Code, layout: &Layout, start: u16, length: u16) -> Option<(Range<Label>, Range<u16>)> {
    let range = code.range(start.into(), usize::from(start) + usize::from(length))?;
    let moved = debug_start(layout, range.start)..debug_start(layout, range.end);
    Some((range, moved))
}

fn write_rows<const N: usize>(rows: impl Iterator<Item = [u16; N]>) -> Option<Vec<u8>> {
    let mut out = vec![0, 0];
    for column in rows.flatten() {
        out.put_u16(column);
    }
    let count = u16::try_from((out.len() - 2) / (N * 2)).ok()?;
    out[..2].copy_from_slice(&count.to_be_bytes());
    Some(out)
}
