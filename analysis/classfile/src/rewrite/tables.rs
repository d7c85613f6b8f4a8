//! Moves the offsets in a method's tables. Each returns `None` for a table that is malformed or has
//! become too long.

use std::ops::Range;

use super::layout::Layout;
use super::patch::Patch;
use crate::annotation::skip_annotation;
use crate::bytes::Reader;
use crate::code::{rows, write_rows};
use crate::{Code, Handler, Label};

pub(super) fn handlers(code: &Code, patch: &Patch, layout: &Layout) -> Option<Vec<u8>> {
    let mut table = Vec::new();
    for handler in &code.handlers {
        for span in handler_spans(handler, layout) {
            table.push([span.start, span.end, layout.landing[handler.target], handler.catch_type]);
        }
    }
    for (unwinder, &target) in patch.unwinders.iter().zip(&layout.unwinders) {
        table.push([layout.start[unwinder.range.start], layout.start[unwinder.range.end], target, 0]);
    }
    write_rows(&table)
}

fn handler_spans(handler: &Handler, layout: &Layout) -> Vec<Range<u16>> {
    layout.spans(&handler.range, layout.start[handler.range.start]..layout.start[handler.range.end])
}

pub(super) fn line_numbers(table: &[u8], code: &Code, layout: &Layout) -> Option<Vec<u8>> {
    let mut moved = Vec::with_capacity(table.len() / 4);
    for [offset, line] in rows(table)? {
        let label = code.label_from(offset);
        if label < code.instructions.len() {
            moved.push([debug_start(layout, label), line]);
        }
    }
    let lines = if layout.copies.is_empty() { Vec::new() } else { code.lines() };
    for copy in &layout.copies {
        // A copy starts and ends on the line of its head.
        let mut line = lines[copy.head];
        for part in &copy.parts {
            if lines[part.original] != line {
                line = lines[part.original];
                moved.push([part.bytes.start, line]);
            }
        }
    }
    write_rows(&moved)
}

pub(super) fn local_variables(table: &[u8], code: &Code, layout: &Layout) -> Option<Vec<u8>> {
    let mut moved = Vec::with_capacity(table.len() / 10);
    for [start, length, name, descriptor, slot] in rows(table)? {
        let Some((labels, whole)) = moved_range(code, layout, start, length) else { continue };
        for span in layout.spans(&labels, whole) {
            moved.push([span.start, span.end - span.start, name, descriptor, slot]);
        }
    }
    write_rows(&moved)
}

/// JVMS 4.7.20. Every field keeps its size, so the offsets are overwritten in a copy.
pub(super) fn type_annotations(table: &[u8], code: &Code, layout: &Layout) -> Option<Vec<u8>> {
    let mut out = table.to_vec();
    let mut overwrite = |at: usize, value: u16| out[at..at + 2].copy_from_slice(&value.to_be_bytes());
    let reader = &mut Reader::new(table);
    for _ in 0..reader.u16().ok()? {
        match reader.u8().ok()? {
            // The ranges of a local variable.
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
                overwrite(
                    at,
                    earlier.iter().map(|handler| handler_spans(handler, layout).len()).sum::<usize>() as u16,
                );
            }
            // An instruction, and from 0x47 on the number of one of its type arguments.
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
