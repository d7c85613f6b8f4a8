//! Cobertura's XML report, as its `coverage-04.dtd` defines it.

use std::io::{self, Write};

use ducat_coverage::Count;

use crate::exports::Checkout;
use crate::exports::counters::{Counters, Lines};
use crate::exports::outline::{ClassOutline, FileOutline, Outline, total};
use crate::exports::xml::{Attribute, Xml};

pub fn write(outline: &Outline, checkout: Checkout, out: &mut impl Write) -> io::Result<()> {
    let mut files: Vec<_> = outline.files.iter().collect();
    files.sort_by_key(|file| file.package);
    let counters = total(&files);
    let attributes: [Attribute; 6] = [
        ("lines-covered", &counters.lines.covered),
        ("lines-valid", &counters.lines.total),
        ("branches-covered", &counters.branches.covered),
        ("branches-valid", &counters.branches.total),
        ("version", &env!("CARGO_PKG_VERSION")),
        // The DTD requires one, the present would make each output differ, and Codecov refuses an old one.
        ("timestamp", &""),
    ];
    // The usual DOCTYPE is a web address, which some readers would fetch.
    Xml::document(out, None, |xml| {
        rated(xml, "coverage", &attributes, counters, |xml| {
            xml.element("sources", &[], |xml| xml.element("source", &[], |xml| xml.text(".")))?;
            let mut packages = files.chunk_by(|one, other| one.package == other.package);
            xml.element("packages", &[], |xml| {
                packages.try_for_each(|package| write_package(xml, package, checkout))
            })
        })
    })
}

fn write_package(xml: &mut Xml, files: &[&FileOutline], checkout: Checkout) -> io::Result<()> {
    rated(xml, "package", &[("name", &files[0].package)], total(files), |xml| {
        xml.element("classes", &[], |xml| {
            files.iter().try_for_each(|file| {
                file.classes
                    .iter()
                    .try_for_each(|class| write_class(xml, class, &file.figures.lines, checkout))
            })
        })
    })
}

fn write_class(xml: &mut Xml, class: &ClassOutline, of_file: &Lines, checkout: Checkout) -> io::Result<()> {
    let name = &class.report.name;
    let path = checkout.source_of(class.report);
    rated(xml, "class", &[("name", name), ("filename", &path)], class.figures.counters, |xml| {
        xml.element("methods", &[], |xml| {
            class.methods.iter().try_for_each(|(method, figures)| {
                let names: [Attribute; 2] = [("name", &method.jvm_name), ("signature", &method.descriptor)];
                let lines = &figures.lines;
                rated(xml, "method", &names, figures.counters, |xml| write_lines(xml, lines, lines))
            })
        })?;
        // diff-cover takes a line for missed if any class says so, even one that only begins on it.
        write_lines(xml, &class.figures.lines, of_file)
    })
}

/// `hits` has all of `lines`, and says whether they ran.
fn write_lines(xml: &mut Xml, lines: &Lines, hits: &Lines) -> io::Result<()> {
    xml.element("lines", &[], |xml| {
        lines.iter().try_for_each(|(number, line)| {
            let hits = u8::from(hits[number].ran());
            let branches = line.branches();
            let decides = branches.total > 0;
            let mut attributes: Vec<Attribute> =
                vec![("number", number), ("hits", &hits), ("branch", &decides)];
            if decides {
                attributes.push(("condition-coverage", &branches));
            }
            xml.leaf("line", &attributes)
        })
    })
}

/// An element with the figures that every level has.
fn rated<'w>(
    xml: &mut Xml<'w>,
    name: &str,
    attributes: &[Attribute],
    counters: Counters,
    children: impl FnOnce(&mut Xml<'w>) -> io::Result<()>,
) -> io::Result<()> {
    let mean_complexity = counters.complexity.total * 100 / counters.methods.total.max(1);
    let figures: [Attribute; 3] = [
        ("line-rate", &rate(counters.lines)),
        ("branch-rate", &rate(counters.branches)),
        ("complexity", &(mean_complexity as f64 / 100.0)),
    ];
    xml.element(name, &[attributes, &figures].concat(), children)
}

/// Rounded down, so that 1 means all.
fn rate(count: Count) -> f64 {
    (count.covered * 10_000).checked_div(count.total).map_or(1.0, |parts| parts as f64 / 10_000.0)
}
