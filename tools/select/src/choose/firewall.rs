//! Decides for the tests that no run has seen.

use std::collections::{BTreeMap, BTreeSet};

use ducat_classfile::opcode::LDC;
use ducat_classfile::{ClassFile, Code, Constant, Operand, display, dotted};
use ducat_program::relations::{Diagram, Edge, Kind};

use super::Reason;
use crate::checkout::Checkout;
use crate::checkout::class::Class;

/// The changed classes, each with what to say if it is not plain that it has changed.
pub type Seeds<'c> = BTreeMap<&'c str, Option<Reason>>;

/// Libraries reach a class by reflection, so naming it as a value counts as depending on it.
pub fn with_reflection(mut diagram: Diagram, checkout: &Checkout) -> Diagram {
    for class in &checkout.classes {
        let Some(from) = diagram.index_of(&class.name) else { continue };
        let named = named_by(class);
        let targets: BTreeSet<_> =
            named.iter().chain(&class.annotation_types).filter_map(|it| diagram.index_of(it)).collect();
        diagram.edges.extend(targets.into_iter().map(|to| Edge {
            from,
            to,
            kind: Kind::Association,
            site: None,
        }));
    }
    diagram.edges.sort();
    diagram
}

fn named_by(class: &Class) -> Vec<String> {
    let mut names = Vec::new();
    for file in class.files.iter().filter_map(|file| ClassFile::parse(&file.bytes).ok()) {
        // The analysis may not know how its framework calls a test.
        let in_pool = file.pool.iter().filter_map(|(index, _)| file.pool.class_name(index).ok());
        names.extend(in_pool.filter(|_| class.may_be_test).map(dotted));
        let bodies = file.methods.iter().filter_map(|method| Code::of(&file, method).ok()?);
        for instruction in bodies.flat_map(|code| code.instructions).filter(|it| it.opcode == LDC) {
            let Operand::Constant(index) = instruction.operand else { continue };
            names.extend(match file.pool.get(index) {
                Constant::Class(name) => file.pool.utf8(name).ok().map(dotted),
                Constant::String(text) => file.pool.utf8(text).ok().map(|it| display(it).into()),
                _ => None,
            });
        }
    }
    names
}

/// Why each class is in the firewall of the seeds.
pub fn reasons<'d>(diagram: &'d Diagram, seeds: &Seeds) -> BTreeMap<&'d str, Reason> {
    let changed: Vec<_> = seeds.keys().filter_map(|class| diagram.index_of(class)).collect();
    let reason = |(class, chain): (usize, Vec<&Edge>)| {
        let mut ends = [class]
            .into_iter()
            .chain(chain.iter().map(|edge| edge.to))
            .map(|it| diagram.classes[it].as_str());
        let (seed, reason) = ends.find_map(|it| seeds.get_key_value(it))?;
        Some((diagram.classes[class].as_str(), reason.clone().unwrap_or(Reason::Firewall(seed.to_string()))))
    };
    diagram.firewall(&changed).into_iter().filter_map(reason).collect()
}
