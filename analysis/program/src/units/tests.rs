use std::collections::BTreeMap;

use ducat_method::Class;
use ducat_method::items::Route;
use ducat_method::members::Outline;

use super::*;
use crate::testing::Fixture;

fn outlines(fixture: &Fixture) -> Vec<Outline> {
    let outline = |bytes: &&[u8]| Outline::of(&Class::parse(bytes).unwrap(), &|_| None, &|_| None);
    fixture.classes.iter().map(outline).collect()
}

fn class_named(program: &Program, name: &str) -> usize {
    program.classes.iter().position(|class| class.simple_name == name).unwrap()
}

/// `Units.java` explains its comments.
#[test]
fn each_read_is_linked_to_the_writes_in_its_comment() {
    let fixture = Fixture::named("units");
    let outlines = outlines(&fixture);
    let program = Program::new(&outlines, vec![""; outlines.len()]);
    let names: BTreeMap<_, _> =
        fixture.expectations("//!").into_iter().map(|name| (name.line, name.text)).collect();

    let mut found = BTreeMap::<_, Vec<_>>::new();
    for link in program.nests().into_iter().flat_map(|nest| Unit::of(&program, nest).links()) {
        let writer = match link.writer {
            Writer::Default(_) => "default",
            Writer::Framework(_) => "framework",
            Writer::Write(write) => &names[&outlines[write.class].writes[write.index].at.unwrap().line],
        };
        let route = if link.route == Route::Exceptional { " exceptional" } else { "" };
        let line = outlines[link.read.class].reads[link.read.index].at.line;
        found.entry(line).or_default().push(format!("{writer} {}{route}", link.level.name()));
    }
    for expectation in fixture.expectations("//?") {
        let mut links = found.remove(&expectation.line).unwrap_or_default();
        links.sort();
        links.dedup();
        assert_eq!(links.join(", "), expectation.text, "line {}: {}", expectation.line, expectation.code);
    }
    assert_eq!(found, BTreeMap::new(), "these reads have no comment");
}

#[test]
fn members_are_resolved_as_the_jvm_does() {
    let outlines = outlines(&Fixture::named("resolution"));
    let program = Program::new(&outlines, vec![""; outlines.len()]);
    let both = class_named(&program, "Both");

    let unit = Unit::around(&program, both);
    let call = (0..unit.methods.len()).find(|&node| unit.body(node).name == "call").unwrap();
    let declarers: Vec<_> =
        unit.methods[call].callees().map(|callee| unit.methods[callee].id.class).collect();
    assert_eq!(declarers, [class_named(&program, "Special")]);

    let reference = outlines[both].references.iter().position(|field| field.name == "shared").unwrap();
    let declarer = program.field_at(both, reference).map(|field| field.class);
    assert_ne!(declarer, Some(class_named(&program, "Hiding")));
}
