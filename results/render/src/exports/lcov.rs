//! An LCOV tracefile, in the records that every release of lcov reads.
//!
//! genhtml 2 stops at figures that could not come from C, so the few of those are left out.

use std::io::{self, Write};
use std::ops::Bound::{Excluded, Included, Unbounded};

use ducat_classfile::without_package;
use ducat_coverage::{Count, MethodReport};
use ducat_text::printable;

use crate::exports::counters::{Figures, Lines};
use crate::exports::outline::{ClassOutline, FileOutline, Outline};

struct Function {
    line: u16,
    name: String,
    ran: bool,
}

pub fn write(outline: &Outline, out: &mut impl Write) -> io::Result<()> {
    for file in outline.files.iter().filter(|file| !file.figures.lines.is_empty()) {
        writeln!(out, "TN:\nSF:{}", printable(&file.path))?;
        let functions = functions_of(file);
        for function in &functions {
            writeln!(out, "FN:{},{}", function.line, function.name)?;
        }
        for function in &functions {
            writeln!(out, "FNDA:{},{}", u8::from(function.ran), function.name)?;
        }
        write_total(out, "FN", Count::of_flags(functions.iter().map(|function| function.ran)))?;
        write_branches(out, &file.figures.lines)?;
        for (number, line) in &file.figures.lines {
            writeln!(out, "DA:{number},{}", u8::from(line.ran()))?;
        }
        write_total(out, "L", file.figures.counters.lines)?;
        writeln!(out, "end_of_record")?;
    }
    Ok(())
}

fn write_total(out: &mut impl Write, kind: &str, count: Count) -> io::Result<()> {
    writeln!(out, "{kind}F:{}\n{kind}H:{}", count.total, count.covered)
}

fn write_branches(out: &mut impl Write, lines: &Lines) -> io::Result<()> {
    let mut written = Count::default();
    // genhtml 2 refuses a line that ran although none of its decisions did.
    for (number, line) in lines.iter().filter(|(_, line)| line.ran() == (line.branches().covered > 0)) {
        for (block, branches) in line.decisions.iter().enumerate() {
            let untaken = if branches.contains(&true) { "0" } else { "-" };
            for (branch, &taken) in branches.iter().enumerate() {
                writeln!(out, "BRDA:{number},{block},{branch},{}", if taken { "1" } else { untaken })?;
            }
        }
        written += line.branches();
    }
    write_total(out, "BR", written)
}

/// genhtml 2 takes a function to last until the next, and refuses one that did not run around a line that did.
fn functions_of(file: &FileOutline) -> Vec<Function> {
    let mut functions = Vec::new();
    for class in &file.classes {
        let named = class.methods.iter().filter(|(method, _)| !is_lambda(method));
        functions.extend(named.filter_map(|(method, figures)| function(class, method, figures)));
    }
    functions.sort_by_key(|function| function.line);
    let mut kept = Vec::<Function>::new();
    for function in functions.into_iter().rev() {
        let next = kept.iter().rev().map(|later| later.line).find(|&line| line > function.line);
        let mut extent =
            file.figures.lines.range((Included(function.line), next.map_or(Unbounded, Excluded)));
        if function.ran || !extent.any(|(_, line)| line.ran()) {
            kept.push(function);
        }
    }
    kept.reverse();
    kept
}

/// Its lines are inside those of another function.
fn is_lambda(method: &MethodReport) -> bool {
    ["lambda$", "$anonfun$"].iter().any(|mark| method.name.contains(mark))
}

fn function(class: &ClassOutline, method: &MethodReport, figures: &Figures) -> Option<Function> {
    let ran = figures.ran();
    // A constructor also has the lines of the field initialisers above it.
    let (&line, _) = figures.lines.range(method.line..).find(|(_, line)| line.ran() == ran)?;
    let simple_name = without_package(&class.report.name);
    let name = printable(&format!("{simple_name}.{}{}", method.jvm_name, method.descriptor));
    Some(Function { line, name: name.replace(',', r"\u{2c}"), ran })
}
