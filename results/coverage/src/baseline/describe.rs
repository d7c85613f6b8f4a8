//! Puts a requirement into words, from the statements at its two ends.
//!
//! ```text
//! rate: `rate = 0` -> `cost = cost + 2 * kilos * rate`
//! member: entry -> `if (!member)`
//! ```

use ducat_classfile::{ClassFile, display, innermost_name};
use ducat_data::{ClassId, ExecutionData};
use ducat_method::items::Position;
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

use super::homes::is_numbered_class;
use super::sketch::{EnumTables, Sketch, Surroundings, Words, mix, on_one_line, unnumbered};
use crate::{ClassReport, DefinitionIndex, Kind, MethodReport, Report, Requirement, Subject};

pub struct Description {
    pub kind: Kind,
    pub words: Words,
    /// Of the definition, and of the use.
    pub surroundings: [Surroundings; 2],
    /// Positions among the method's requirements.
    pub requirements: Vec<usize>,
    pub is_missed: bool,
    /// Whether its definition is in its own method, and no other reaches its use.
    pub has_only_definition: bool,
}

pub struct Describer<'d> {
    report: &'d Report,
    data: &'d ExecutionData,
    /// The methods of the definitions that a scope follows, each with its name.
    others: FxHashMap<(ClassId, usize), (Words, Sketch<'d>)>,
}

/// The start of a requirement.
#[derive(Default)]
struct Start {
    words: Words,
    surroundings: Surroundings,
}

impl<'d> Describer<'d> {
    pub fn new(report: &'d Report, data: &'d ExecutionData) -> Self {
        Self { report, data, others: FxHashMap::default() }
    }

    /// In the order of the code. `sketches` are those of the class's methods.
    pub fn describe(
        &mut self,
        class: &ClassReport,
        method: &MethodReport,
        sketches: &[Sketch],
    ) -> Vec<Description> {
        let sketch = &sketches[method.index];
        // What only shows once it has happened is never a gap, and must not renumber the others.
        let mut listed = Vec::from_iter(
            method.requirements.iter().enumerate().filter(|(_, requirement)| requirement.is_predicted()),
        );
        listed.sort_by_key(|(_, requirement)| requirement.at.offset);
        let local = |requirement: &Requirement| {
            let definition = requirement.definition().filter(|&index| class.site_of(index).is_none())?;
            Some(((&class.definitions[definition].variable, requirement.at), definition))
        };
        let mut reaching = FxHashMap::<_, FxHashSet<_>>::default();
        for (read, definition) in listed.iter().filter_map(|(_, requirement)| local(requirement)) {
            reaching.entry(read).or_default().insert(definition);
        }
        let mut descriptions = IndexMap::<_, Description>::new();
        for (position, requirement) in listed {
            let turn = requirement.as_pair().and_then(|pair| pair.turn);
            let (statement, block) = match requirement.subject {
                Subject::Tuple { .. } => (sketch.on_line(requirement.at.line), None),
                _ => sketch.at(turn.map_or(requirement.at, |turn| turn.decision).offset).unzip(),
            };
            let used = turn.map_or_else(|| sketch.words(statement), |turn| sketch.outcome(turn));
            let start = self.start(class, requirement, sketches);
            let mut words = start.words.plain(" -> ").part(&in_backticks(&used));
            // A file finds the end of the text by the bracket that follows it.
            words.text = on_one_line(&words.text).replace(" [", "[");
            // A compiler tells the reads of one block apart only if they are on different lines.
            let own = requirement
                .as_pair()
                .map_or(Err(position), |pair| Ok((pair.definition, turn.map(|turn| turn.target))));
            let description = descriptions.entry((own, statement, block)).or_insert(Description {
                kind: requirement.kind(),
                words,
                surroundings: [start.surroundings, sketch.surroundings(statement)],
                requirements: Vec::new(),
                is_missed: false,
                has_only_definition: local(requirement).is_some_and(|(read, _)| reaching[&read].len() == 1),
            });
            description.requirements.push(position);
            description.is_missed |= requirement.is_missed();
        }
        descriptions.into_values().collect()
    }

    fn start(&mut self, class: &ClassReport, requirement: &Requirement, sketches: &[Sketch]) -> Start {
        match &requirement.subject {
            &Subject::Pair { definition, .. } => {
                self.definition(class, definition, sketches, |sketch, at| {
                    sketch.at(at.offset).map(|(statement, _)| statement)
                })
            }
            Subject::Edge(edge) => {
                let met = self.report.diagram().map_or("", |diagram| &diagram.classes[edge.to]);
                let member = if edge.statement.member.is_empty() { "new" } else { &edge.statement.member };
                Start {
                    words: Words::of(&unnumbered(member)).plain(": ").plain(&unnumbered(met)),
                    ..Start::default()
                }
            }
            &Subject::Tuple { definition, chains, .. } => {
                let mut start =
                    self.definition(class, definition, sketches, |sketch, at| sketch.on_line(at.line));
                let Some(contexts) = self.report.contexts() else { return start };
                for (chain, role) in chains.into_iter().zip([", made in ", ", written in ", ", read in "]) {
                    let mut calls = Vec::new();
                    for line in contexts.lines(chain) {
                        let (name, sketch) = self.other(contexts.file_of(line).id, line.method.into());
                        let statement = xxh3_64(sketch.words(sketch.on_line(line.line)).text.as_bytes());
                        start.surroundings.guard = mix(start.surroundings.guard, statement);
                        calls.push(name.clone());
                    }
                    start.words =
                        start.words.plain(role).part(&Words::default().list(&calls, " > ").shortened());
                }
                start
            }
        }
    }

    /// `statement_at` finds a position's statement.
    fn definition(
        &mut self,
        class: &ClassReport,
        index: DefinitionIndex,
        sketches: &[Sketch],
        statement_at: fn(&Sketch, Position) -> Option<usize>,
    ) -> Start {
        let definition = &class.definitions[index];
        let start_in = |sketch: &Sketch, words: Words| match definition.at {
            Some(at) => {
                let statement = statement_at(sketch, at);
                let words = words.part(&in_backticks(&sketch.words(statement)));
                Start { words, surroundings: sketch.surroundings(statement) }
            }
            None => Start { words: words.plain("entry"), ..Start::default() },
        };
        let words = variable(&definition.variable).plain(": ");
        let Some(site) = class.site_of(index) else {
            return start_in(sketches.get(definition.method).unwrap_or(&Sketch::default()), words);
        };
        let Some(method) = site.method.filter(|_| !site.is_at_declaration()) else {
            let words = words.plain(if site.is_default { "default" } else { "injected" });
            return Start { words, ..Start::default() };
        };
        let words = match site.maker.as_ref().and_then(|maker| maker.text()) {
            Some(origin) => words.part(&Words::of_value(&unnumbered(origin)).shortened()).plain(" in "),
            None if definition.at.is_none() => words.part(&variable(&site.variable)).plain(" at "),
            None => words,
        };
        let (name, sketch) = self.other(site.class_id, method);
        let mut start = start_in(sketch, words);
        start.words = start.words.plain(" of ").part(name);
        start
    }

    fn other(&mut self, class: ClassId, method: usize) -> &(Words, Sketch<'d>) {
        let data = self.data;
        self.others.entry((class, method)).or_insert_with(|| {
            let Ok(file) = ClassFile::parse(data.bytes_of(class)) else { return Default::default() };
            let sketch = Sketch::of(&file, method, &EnumTables::default());
            let class = file.name.dotted();
            let class = if is_numbered_class(&class) { "{}" } else { innermost_name(&class) };
            let method = file.methods.get(method).map(|member| unnumbered(&display(member.name)));
            let mut name = Words::of_value(class).plain(".").plain(&method.unwrap_or_default());
            // A pair keeps its slot only while the code at both its ends does.
            name.shape = mix(name.shape, sketch.shape());
            (name, sketch)
        })
    }
}

fn in_backticks(code: &Words) -> Words {
    Words::of("`").part(code).plain("`")
}

/// A static field has its class's name before its own.
fn variable(name: &str) -> Words {
    let name = unnumbered(name);
    match name.rsplit_once('.') {
        Some((owner, field)) if owner.starts_with(char::is_uppercase) => Words::of(field),
        _ => Words::of(&name),
    }
}
