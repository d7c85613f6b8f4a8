//! Decides for the tests that no run has seen. A test is selected if it is in the *firewall* of a changed class: if it
//! depends on that in the object relation diagram, directly or not.

use std::collections::{BTreeMap, BTreeSet};

use ducat_classfile::opcode::LDC;
use ducat_classfile::{ClassFile, Code, Constant, Operand, display};
use ducat_program::relations::{Diagram, Edge, Kind};

use super::choice::Choice;
use super::reason::Reason;
use crate::checkout::Checkout;
use crate::checkout::class::Class;

/// The classes that have changed or may change. One whose file is still the same has the reason why it may.
pub type ChangedClasses<'c> = BTreeMap<&'c str, Option<Reason>>;

/// The test classes that wait for the firewall, by the changes since they were last known to be in order.
pub type Undecided<'c> = BTreeMap<ChangedClasses<'c>, Vec<String>>;

pub fn decide(undecided: Undecided, mut diagram: Diagram, checkout: &Checkout, choice: &mut Choice) {
    add_reflection(&mut diagram, checkout);
    for (changed, tests) in undecided {
        let firewall = firewall_of(&changed, &diagram);
        for test in tests {
            let mut own_classes = checkout.code_of_test(&test).into_iter().map(|own| checkout.class(own));
            let reason = own_classes.find_map(|class| firewall.get(class.name.as_str()));
            choice.tests.entry(test).or_default().extend(reason.cloned());
        }
    }
}

/// Libraries reach a class by reflection, so naming it as a value counts as depending on it.
fn add_reflection(diagram: &mut Diagram, checkout: &Checkout) {
    for class in &checkout.classes {
        let Some(from) = diagram.index_of(&class.name) else { continue };
        let named = names_in(class);
        let targets: BTreeSet<_> =
            named.iter().chain(&class.annotation_types).filter_map(|name| diagram.index_of(name)).collect();
        diagram.edges.extend(targets.into_iter().map(|to| Edge {
            from,
            to,
            kind: Kind::Association,
            site: None,
        }));
    }
    diagram.edges.sort();
}

/// The class literals and the strings in a class's code. Of a test, also every class that it refers to, since the
/// analysis may not know how its framework calls it.
fn names_in(class: &Class) -> Vec<String> {
    let mut names = Vec::new();
    for file in class.files.iter().filter_map(|file| ClassFile::parse(&file.bytes).ok()) {
        let pool = &file.pool;
        let class_at = |index| Some(pool.class_name(index).ok()?.dotted());
        if class.may_be_test {
            names.extend(pool.iter().filter_map(|(index, _)| class_at(index)));
        }
        let bodies = file.methods.iter().filter_map(|method| Code::of(&file, method).ok()?);
        for instruction in bodies.flat_map(|code| code.instructions) {
            let (LDC, Operand::Constant(index)) = (instruction.opcode, instruction.operand) else { continue };
            match pool.get(index) {
                Constant::Class(_) => names.extend(class_at(index)),
                Constant::String(text) => names.extend(pool.utf8(text).map(|text| display(text).into())),
                _ => {}
            }
        }
    }
    names
}

/// The classes in the firewall of the changed ones, each with the reason of the nearest.
fn firewall_of<'d>(changed: &ChangedClasses, diagram: &'d Diagram) -> BTreeMap<&'d str, Reason> {
    let indices: Vec<_> = changed.keys().filter_map(|class| diagram.index_of(class)).collect();
    let mut firewall = BTreeMap::new();
    for (class, path) in diagram.firewall(&indices) {
        let nearest = diagram.classes[path.last().map_or(class, |edge| edge.to)].as_str();
        let reason = changed[nearest].clone().unwrap_or_else(|| Reason::Firewall(nearest.into()));
        firewall.insert(diagram.classes[class].as_str(), reason);
    }
    firewall
}
