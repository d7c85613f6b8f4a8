//! Works out what a source page shows of each method.

use ducat_analysis::Flow;
use ducat_analysis::requirements::{Outcome, Position, Turn};
use ducat_report::text::{Phrases, pathless, plural, printable, shortfall};
use ducat_report::{ClassReport, Gap, MethodReport, PairReport, Status};
use maud::html;
use rustc_hash::FxHashMap;

use super::Site;
use super::data::{Data, DefinitionData, LineData, MethodData, PairData};
use super::page::Page;
use super::spots::{Place, Row, Spots};
use super::table;
use crate::graph::Graph;
use crate::paths::{self, Finder};
use crate::source::{Anchors, Source};

#[derive(Default)]
pub(super) struct Details {
    pub data: Data,
    pub spots: Spots,
    /// One for each method. It is empty if the method has none.
    pub graphs: Vec<String>,
}

/// One method, while it is added.
struct Subject<'s, 'a> {
    class: &'s ClassReport,
    /// Its number on the page.
    number: usize,
    phrases: Phrases<'s>,
    finder: Finder<'s, 'a>,
    anchors: Option<Anchors<'s>>,
    /// The page's number for each of the class's definitions.
    definitions: FxHashMap<usize, usize>,
    /// By id: how a missed pair stands to the others.
    company: FxHashMap<u32, String>,
}

impl Details {
    pub fn of(site: &Site, page: &Page, source: Option<&Source>) -> Self {
        let (mut details, criteria) = (Self::default(), site.criteria());
        details.data.criteria = criteria.iter().map(|criterion| criterion.name()).collect();
        details.data.graphs_file = page.graphs_file();
        details.data.scope_flag = site.report.scope.flag();
        for class in &page.classes {
            let parsed = class.parse(crate::bytes_of(site.coverage, class));
            for method in &class.methods {
                let row =
                    table::Row::of_method(class, method, &criteria, format!("#m{}", details.graphs.len()));
                let mut data = MethodData { row, remarks: remarks(method), header_line: method.line };
                let flow = parsed.as_ref().and_then(|parsed| paths::flow_of(parsed, method));
                details.add_lines(method);
                let graph = flow.map(|flow| {
                    data.header_line = details.add_flow(&flow, class, method, source);
                    Graph::of_flow(&flow, class, method).picture(html! {}).unwrap_or_else(|error| {
                        data.remarks.push(printable(&error.to_string()));
                        String::new()
                    })
                });
                details.graphs.push(graph.unwrap_or_default());
                details.data.methods.push(data);
            }
        }
        details
    }

    fn add_lines(&mut self, method: &MethodReport) {
        for (&number, line) in &method.lines {
            let tests = self.data.tests(&line.tests);
            let (branches, missed_branches) = Default::default();
            let first = LineData {
                status: line.status,
                branches,
                tests: Vec::new(),
                missed_branches,
                misses_pair: false,
            };
            let known = self.data.lines.entry(number).or_insert(first);
            known.status = known.status.max(line.status);
            known.tests.extend(tests);
        }
    }

    /// Gives the line of the method's header.
    fn add_flow(
        &mut self,
        flow: &Flow,
        class: &ClassReport,
        method: &MethodReport,
        source: Option<&Source>,
    ) -> u16 {
        let mut subject = Subject {
            class,
            number: self.graphs.len(),
            phrases: Phrases::new(class, method),
            finder: Finder::new(flow, class, method),
            anchors: source.map(|source| Anchors::new(source, flow, class, method)),
            definitions: FxHashMap::default(),
            company: company(class, method),
        };
        paths::by_definition(method).into_iter().for_each(|pair| self.add_pair(&mut subject, pair));
        for &definition in &method.unused {
            self.add_definition(&mut subject, definition, None);
        }
        for &(turn, status) in &method.branches {
            let Some(line) = self.data.lines.get_mut(&turn.decision.line) else { continue };
            line.branches
                .extend(subject.finder.turn(turn).map(|step| (status.name(), step.sentence.to_string())));
            line.missed_branches.extend((status == Status::Missed).then(|| never(&subject.phrases, turn)));
        }
        subject.anchors.and_then(|anchors| anchors.header_line()).unwrap_or(method.line)
    }

    fn add_pair(&mut self, subject: &mut Subject, pair: &PairReport) {
        let is_missed = pair.status == Status::Missed;
        let variable = &subject.class.definitions[pair.definition].variable;
        let token = subject.anchors.as_ref().and_then(|anchors| anchors.read(variable, pair.read));
        let place = token.map_or_else(|| subject.chip("read", variable, Some(pair.read)), Place::Token);
        let path = if is_missed { subject.finder.path(pair) } else { Default::default() };
        let whole = subject.phrases.told(pair);
        let start = format!("{}, ", subject.phrases.definition(pair.definition));
        let data = PairData {
            id: crate::id_of(pair),
            definition: self.add_definition(subject, pair.definition, Some(pair.status)),
            spot: self.spots.add(place, Some(pair.status)),
            status: pair.status.name(),
            text: printable(whole.strip_prefix(&start).unwrap_or(&whole)),
            approach: self.data.steps(&path.approach),
            steps: self.data.steps(&path.steps),
            overwritten_at: path.overwritten_at,
            tests: self.data.tests(&pair.tests),
            notes: subject.notes(pair),
        };
        self.data.pairs.push(data);
        self.data.lines.entry(pair.read.line).and_modify(|line| line.misses_pair |= is_missed);
    }

    /// Gives its number on the page.
    fn add_definition(&mut self, subject: &mut Subject, index: usize, status: Option<Status>) -> usize {
        let definition = &subject.class.definitions[index];
        let token = subject.anchors.as_ref().and_then(|anchors| anchors.definition(definition));
        let place =
            token.map_or_else(|| subject.chip("set", &definition.variable, definition.at), Place::Token);
        let spot = self.spots.add(place, status);
        *subject.definitions.entry(index).or_insert_with(|| {
            let whole = subject.phrases.definition(index);
            let text = printable(whole.strip_prefix(&format!("{}: ", definition.variable)).unwrap_or(&whole));
            let variable = printable(&definition.variable);
            let order = definition.at.map_or(0, |at| u32::from(at.line) << 16 | u32::from(at.offset));
            self.data.definitions.push(DefinitionData {
                method: subject.number,
                spot,
                order,
                variable,
                text,
            });
            self.data.definitions.len() - 1
        })
    }
}

fn company(class: &ClassReport, method: &MethodReport) -> FxHashMap<u32, String> {
    let (phrases, mut notes) = (Phrases::new(class, method), FxHashMap::default());
    for Gap { lead, followers } in method.gaps().into_iter().filter(|gap| !gap.followers.is_empty()) {
        notes.insert(
            lead.id,
            format!("A test for it also covers {}.", plural(followers.len(), "more missed pair")),
        );
        let note = format!("A test for “{}” covers it too.", phrases.pair(lead, "read"));
        notes.extend(followers.iter().map(|pair| (pair.id, note.clone())));
    }
    notes
}

impl Subject<'_, '_> {
    fn notes(&self, pair: &PairReport) -> Vec<String> {
        let obstacle = pair.obstacle().map(|it| format!("No input can cover it: {it}. No total counts it."));
        let hidden = pair.is_beyond_branches().then(|| "Branch coverage cannot show this gap.".to_owned());
        let paths = pair
            .missed_paths()
            .map(|path| format!("Missed path: {}.", self.phrases.path(pair, path, "read")));
        let notes =
            obstacle.into_iter().chain(hidden).chain(self.company.get(&pair.id).cloned()).chain(paths);
        notes.map(|note| printable(&note)).collect()
    }

    fn chip(&self, verb: &str, variable: &str, at: Option<Position>) -> Place {
        let (header, variable) = (Row::Header(self.number), printable(variable));
        match at {
            None => Place::Chip(header, 0, variable),
            Some(Position { line: 0, offset }) => {
                Place::Chip(header, offset, format!("{verb} {variable} @{offset}"))
            }
            Some(Position { line, offset }) => {
                Place::Chip(Row::Line(line), offset, format!("{verb} {variable}"))
            }
        }
    }
}

/// As in "never false", or "2nd test never true".
fn never(phrases: &Phrases, turn: Turn) -> String {
    match turn.outcome {
        Outcome::Case => format!("never goes to {}", turn.target.line),
        Outcome::Default => "never takes its default".into(),
        _ => {
            phrases.turn(turn).replace("the test is", "never").replace("the ", "").replace(" is ", " never ")
        }
    }
}

fn remarks(method: &MethodReport) -> Vec<String> {
    let unmeasured = method.reason().map(|reason| format!("{}.", shortfall(method, reason)));
    let shared = (!method.boxed.is_empty())
        .then(|| format!("Not measured, because a closure shares them: {}.", method.boxed.join(", ")));
    unmeasured
        .into_iter()
        .chain(pathless(method).map(|it| it + "."))
        .chain(shared)
        .map(|remark| printable(&remark))
        .collect()
}
