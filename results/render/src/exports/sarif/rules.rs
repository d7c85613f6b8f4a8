//! The SARIF rules: one for each kind of requirement, and one for du-paths.

use ducat_coverage::{Kind, Report, Requirement};
use serde_json::{Value, json};

use super::Level;
use super::text::message;

pub(super) const PATH_RULE: &str = "missed-du-path";

pub(super) fn id_of(kind: Kind) -> String {
    format!("missed-{}", kind.name())
}

/// The rules for pairs and their paths, or else the one for the kind that the report has in their place.
pub(super) fn of(report: &Report) -> Vec<Value> {
    match report.requirements().map(Requirement::kind).next() {
        None | Some(Kind::CUse | Kind::PUse) => vec![of_kind(Kind::CUse), of_kind(Kind::PUse), of_paths()],
        Some(kind) => vec![of_kind(kind)],
    }
}

fn of_kind(kind: Kind) -> Value {
    let (name, title, meaning) = match kind {
        Kind::CUse => (
            "MissedComputationUse",
            "No test reads this value here",
            "An assignment can be the latest one when this line reads the variable, and in no test was it.",
        ),
        Kind::PUse => (
            "MissedPredicateUse",
            "No test takes this branch with this value",
            "An assignment can be the latest one when this decision reads the variable, and in no test did \
             the decision then go this way.",
        ),
        Kind::Edge => (
            "MissedRelationEdge",
            "No test meets this class here",
            "This statement can use an object or a member of a class, and in no test did it.",
        ),
        Kind::Tuple => (
            "MissedContextualUse",
            "No test reads this value by way of these calls",
            "A write can be the latest one when this line reads the field under these calls, and in no test was it.",
        ),
    };
    rule(&id_of(kind), name, title, meaning)
}

fn of_paths() -> Value {
    rule(
        PATH_RULE,
        "MissedDefUsePath",
        "No test takes this path from the assignment",
        "A test reads this assignment's value here, but none gets here by these branches.",
    )
}

fn rule(id: &str, name: &str, title: &str, meaning: &str) -> Value {
    json!({
        "id": id,
        "name": name,
        "shortDescription": message(title),
        "fullDescription": message(meaning),
        "help": message("Write a test that takes the steps of the code flow. No input may be able to."),
        "defaultConfiguration": {"level": Level::Note},
        "properties": {"tags": ["testing", "coverage"]},
    })
}
