//! Pairs, branches and their places.

use ducat_coverage::{ClassReport, DefinitionIndex, MethodReport, Pair, RequirementId, Status};
use ducat_method::alignment::{Place, Test};
use ducat_method::items::{Definition, DefinitionKind, Outcome, Position, Route, Turn};
use ducat_method::members::Level;
use serde::Serialize;

use super::test_lists::TestList;
use super::{is_false, is_true};
use crate::target::Member;

#[derive(Serialize)]
pub(super) struct PairJson<'r> {
    id: RequirementId,
    variable: &'r str,
    kind: &'static str,
    status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    field: Option<&'r str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    level: Option<&'static str>,
    def: DefinitionJson<'r>,
    r#use: PlaceJson,
    #[serde(skip_serializing_if = "Option::is_none")]
    through: Option<Vec<HandoverJson<'r>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<PlaceJson>,
    #[serde(skip_serializing_if = "Option::is_none")]
    outcome: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    condition: Option<&'r str>,
    #[serde(skip_serializing_if = "is_false")]
    exceptional: bool,
    #[serde(skip_serializing_if = "is_true")]
    predicted: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tests: Option<TestList<'r>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    /// The user's reason.
    #[serde(skip_serializing_if = "Option::is_none")]
    accepted: Option<&'r str>,
    #[serde(skip_serializing_if = "is_false")]
    pub new: bool,
    #[serde(skip_serializing_if = "is_false")]
    beyond_branches: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub implied_by: Option<RequirementId>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    paths: Vec<PathJson<'r>>,
}

#[derive(Serialize)]
struct DefinitionJson<'r> {
    #[serde(flatten)]
    method: Option<MethodNameJson<'r>>,
    #[serde(flatten)]
    place: PlaceJson,
    /// What makes the value of an origin, as the source would write it.
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<&'r str>,
}

#[derive(Serialize)]
struct HandoverJson<'r> {
    kind: &'static str,
    class: &'r str,
    method: &'r str,
    line: u16,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'r str>,
}

#[derive(Serialize)]
pub(super) struct MethodNameJson<'r> {
    class: &'r str,
    method: &'r str,
    descriptor: &'r str,
    /// Whether a definition there is a field's default value.
    #[serde(skip_serializing_if = "is_false")]
    default: bool,
    /// The framework, if a definition there is what that puts into a field.
    #[serde(skip_serializing_if = "Option::is_none")]
    filled_by: Option<&'static str>,
}

#[derive(Serialize)]
struct PathJson<'r> {
    status: &'static str,
    branches: Vec<TurnJson<'r>>,
}

#[derive(Serialize)]
pub(super) struct TurnJson<'r> {
    decision: PlaceJson,
    target: PlaceJson,
    outcome: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    condition: Option<&'r str>,
}

/// Where a definition, a use or a decision is.
#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum PlaceJson {
    Instruction {
        line: u16,
        offset: u16,
    },
    Name {
        line: u16,
        column: u32,
        offset: u16,
        #[serde(skip_serializing_if = "Option::is_none")]
        compiled_line: Option<u16>,
    },
    Change {
        line: u16,
        offset: u16,
        change: bool,
    },
    Entry {
        line: u16,
        entry: bool,
    },
}

impl<'r> PairJson<'r> {
    /// A pair without its tests and its leader.
    pub fn of((class, method): Member<'r>, pair: Pair<'r>) -> Self {
        let definition = &class.definitions[pair.definition];
        let site = class.site_of(pair.definition);
        let paths = pair.paths().iter().map(|path| PathJson {
            status: if pair.status.counts() { Status::of(path.covered) } else { pair.status }.name(),
            branches: path.turns.iter().map(|&turn| TurnJson::of((class, method), turn)).collect(),
        });
        let turn = pair.turn.map(|turn| TurnJson::of((class, method), turn));
        let maker = site.and_then(|site| site.maker.as_ref());
        let through = pair.requirement.through().iter().map(|copy| HandoverJson {
            kind: copy.kind.name(),
            class: &copy.class,
            method: &copy.method,
            line: copy.line,
            name: copy.name.as_deref(),
        });
        Self {
            id: pair.id,
            variable: &definition.variable,
            kind: pair.kind().name(),
            status: pair.status.name(),
            field: site.and_then(|site| site.field.as_deref()),
            level: pair.level.map(Level::name),
            def: DefinitionJson {
                place: PlaceJson::of_definition(definition, site.map_or(method.line, |site| site.line)),
                method: (pair.level.is_some() || maker.is_some())
                    .then(|| MethodNameJson::of_definition(class, method, pair.definition)),
                text: maker.and_then(|maker| maker.text()),
            },
            through: maker.map(|_| through.collect()),
            r#use: PlaceJson::of_use((class, method), pair),
            target: pair.turn.map(|turn| PlaceJson::of(turn.target)),
            outcome: turn.as_ref().map(|turn| turn.outcome),
            condition: turn.and_then(|turn| turn.condition),
            exceptional: pair.route == Route::Exceptional,
            predicted: pair.is_predicted(),
            tests: None,
            reason: class.obstacle_to(&pair),
            accepted: pair.requirement.acceptance().map(|acceptance| acceptance.reason.as_str()),
            new: false,
            beyond_branches: pair.is_beyond_branches(),
            implied_by: None,
            paths: paths.collect(),
        }
    }
}

impl<'r> MethodNameJson<'r> {
    pub fn of((class, method): Member<'r>) -> Self {
        Self {
            class: &class.name,
            method: &method.name,
            descriptor: &method.descriptor,
            default: false,
            filled_by: None,
        }
    }

    fn of_definition(class: &'r ClassReport, reader: &'r MethodReport, definition: DefinitionIndex) -> Self {
        match class.site_of(definition) {
            Some(site) => Self {
                class: &site.class,
                method: &site.method_name,
                descriptor: &site.descriptor,
                default: site.is_default,
                filled_by: site.framework.map(|framework| framework.name()),
            },
            None => Self::of((class, class.method(class.definitions[definition].method).unwrap_or(reader))),
        }
    }
}

impl<'r> TurnJson<'r> {
    pub fn of((class, method): Member<'r>, turn: Turn) -> Self {
        Self {
            decision: PlaceJson::of(turn.decision),
            target: PlaceJson::of(turn.target),
            outcome: name_of(class.alignment().best_outcome(method.index, turn)),
            condition: class.alignment().test(method.index, turn).and_then(Test::text),
        }
    }
}

fn name_of(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::True => "true",
        Outcome::False => "false",
        Outcome::Case => "case",
        Outcome::Default => "default",
    }
}

impl PlaceJson {
    pub fn of(Position { line, offset }: Position) -> Self {
        Self::Instruction { line, offset }
    }

    pub fn of_use((class, method): Member, pair: Pair) -> Self {
        match class.alignment().read(method.index, pair.at) {
            Some(Place { line, column }) => {
                let compiled_line = Some(pair.at.line).filter(|&compiled| compiled != line);
                Self::Name { line, column, offset: pair.at.offset, compiled_line }
            }
            None => Self::of(pair.at),
        }
    }

    /// A definition on entry has no instruction, and stands at `method_line`.
    pub fn of_definition(definition: &Definition, method_line: u16) -> Self {
        match definition.at {
            None => Self::Entry { line: method_line, entry: true },
            Some(Position { line, offset }) if definition.kind == DefinitionKind::Change => {
                Self::Change { line, offset, change: true }
            }
            Some(at) => Self::of(at),
        }
    }
}
