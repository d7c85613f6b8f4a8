//! JaCoCo's XML report, as its `report.dtd` 1.1 defines it.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::io::{self, Write};

use crate::exports::counters::Counters;
use crate::exports::outline::{ClassOutline, FileOutline, Outline, total};
use crate::exports::xml::{Attribute, Xml};

/// Some readers know the format by this alone.
const DOCTYPE: &str = r#"report PUBLIC "-//JACOCO//DTD Report 1.1//EN" "report.dtd""#;
/// Codecov would try a name without a space as a folder.
const REPORT_NAME: &str = "ducat coverage";

pub fn write(outline: &Outline, out: &mut impl Write) -> io::Result<()> {
    let files = distinguishable_files(outline);
    let modules: Vec<_> = files.chunk_by(|one, other| one.module == other.module).collect();
    let folders: Vec<_> = modules.iter().map(|files| files[0].module).collect();
    Xml::document(out, Some(DOCTYPE), |xml| {
        xml.element("report", &[("name", &REPORT_NAME)], |xml| {
            if modules.len() < 2 {
                return write_packages(xml, &files);
            }
            for files in &modules {
                let name = group_name(files[0].module, &folders);
                xml.element("group", &[("name", &name)], |xml| write_packages(xml, files))?;
            }
            write_counters(xml, total(&files))
        })
    })
}

/// The format knows a file only by its package and name. Of a multi-release module's, the one stays of which most
/// lines ran, or else the base one.
fn distinguishable_files<'o>(outline: &'o Outline) -> Vec<&'o FileOutline<'o>> {
    let is_versioned = |file: &FileOutline| {
        file.classes.iter().all(|class| class.report.file.contains("META-INF/versions/"))
    };
    let mut files: Vec<_> = outline.files.iter().collect();
    files.sort_by_key(|file| {
        (file.module, file.package, Reverse(file.figures.counters.lines.covered), is_versioned(file))
    });
    let mut seen = BTreeSet::new();
    files.retain(|file| seen.insert((file.module, file.package, last_part(&file.path))));
    files.sort_by_key(|file| (file.module, file.package, &file.path));
    files
}

/// Sonar looks for a module by its own name, so the folders above it are named only to tell two apart.
fn group_name<'m>(folder: &'m str, all: &[&str]) -> &'m str {
    match all.iter().filter(|other| last_part(other) == last_part(folder)).count() {
        _ if folder.is_empty() => ".",
        1 => last_part(folder),
        _ => folder,
    }
}

fn last_part(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn write_packages(xml: &mut Xml, files: &[&FileOutline]) -> io::Result<()> {
    for package in files.chunk_by(|one, other| one.package == other.package) {
        xml.element("package", &[("name", &package[0].package.replace('.', "/"))], |xml| {
            for file in package {
                file.classes.iter().try_for_each(|class| write_class(xml, class, last_part(&file.path)))?;
            }
            package.iter().try_for_each(|file| write_source_file(xml, file))?;
            write_counters(xml, total(package))
        })?;
    }
    write_counters(xml, total(files))
}

fn write_class(xml: &mut Xml, class: &ClassOutline, file_name: &str) -> io::Result<()> {
    let name = class.report.name.replace('.', "/");
    xml.element("class", &[("name", &name), ("sourcefilename", &file_name)], |xml| {
        for (method, figures) in &class.methods {
            let mut attributes: Vec<Attribute> =
                vec![("name", &method.jvm_name), ("desc", &method.descriptor)];
            if let Some(first) = figures.lines.keys().next() {
                attributes.push(("line", first));
            }
            xml.element("method", &attributes, |xml| write_counters(xml, figures.counters))?;
        }
        write_counters(xml, class.figures.counters)
    })
}

fn write_source_file(xml: &mut Xml, file: &FileOutline) -> io::Result<()> {
    xml.element("sourcefile", &[("name", &last_part(&file.path))], |xml| {
        for (number, line) in &file.figures.lines {
            let instructions = line.instructions;
            let branches = line.branches();
            let mi = instructions.missed();
            let ci = instructions.covered;
            let mb = branches.missed();
            let cb = branches.covered;
            xml.leaf("line", &[("nr", number), ("mi", &mi), ("ci", &ci), ("mb", &mb), ("cb", &cb)])?;
        }
        write_counters(xml, file.figures.counters)
    })
}

fn write_counters(xml: &mut Xml, counters: Counters) -> io::Result<()> {
    let in_order = [
        ("INSTRUCTION", counters.instructions),
        ("BRANCH", counters.branches),
        ("LINE", counters.lines),
        ("COMPLEXITY", counters.complexity),
        ("METHOD", counters.methods),
        ("CLASS", counters.classes),
    ];
    in_order.iter().filter(|(_, count)| count.total > 0).try_for_each(|(kind, count)| {
        xml.leaf("counter", &[("type", kind), ("missed", &count.missed()), ("covered", &count.covered)])
    })
}
