//! Works out what a source page shows of each method.

use ducat_coverage::wording::{Mood, Phrases, call_of, pathless, scope_flag, shortfall};
use ducat_coverage::{
    ClassReport, DefinitionIndex, DefinitionSite, Gap, MethodReport, Pair, RequirementId, SiteKey, Status,
};
use ducat_method::Flow;
use ducat_method::members::Level;
use ducat_method::requirements::{Outcome, Position, Turn};
use ducat_text::{plural, printable};
use rustc_hash::FxHashMap;

use super::crossings::Crossings;
use super::data::{Data, DefinitionData, LeavingData, LineData, MethodData, PairData};
use super::page::Page;
use super::spots::{Place, Row, Spots};
use super::{Site, fields, table};
use crate::graph::Graph;
use crate::source::{Anchors, Source};
use crate::target::Member;
use crate::witness::{OutlinedReport, PathFinder, SequenceFinder, by_definition, flow_of};

#[derive(Default)]
pub(super) struct Details {
    pub data: Data,
    pub spots: Spots,
    /// One for each method. It is empty if the method has none.
    pub graphs: Vec<String>,
    /// The token of each definition that class scope follows, if it was found.
    tokens: FxHashMap<SiteKey, Option<usize>>,
}

/// What a page is made from.
#[derive(Clone, Copy)]
pub(super) struct Setting<'s> {
    pub site: &'s Site<'s>,
    pub page: &'s Page<'s>,
    pub source: Option<&'s Source>,
    pub crossings: &'s Crossings<'s>,
    pub outlined: Option<&'s OutlinedReport<'s>>,
}

/// One method, while it is added.
struct Subject<'s, 'a> {
    setting: Setting<'s>,
    class: &'s ClassReport,
    /// Its number on the page.
    number: usize,
    phrases: Phrases<'s>,
    finder: PathFinder<'s, 'a>,
    anchors: Option<Anchors<'s>>,
    /// The page's number for each of the class's definitions.
    definitions: FxHashMap<DefinitionIndex, usize>,
    /// By id: how a missed pair stands to the others.
    company: FxHashMap<RequirementId, String>,
}

impl Details {
    pub fn of(setting: Setting) -> Self {
        let Setting { site, page, .. } = setting;
        let mut sequences = setting.outlined.map(SequenceFinder::new);
        let mut details = Self::default();
        let criteria = site.criteria();
        details.data.criteria = criteria.iter().map(|criterion| criterion.name()).collect();
        details.data.graphs_file = page.graphs_file();
        details.data.scope_flag = scope_flag(site.report.scope);
        for class in &page.classes {
            let parsed = class.parse(site.data.bytes_of(class.id));
            for method in &class.methods {
                let row =
                    table::Row::of_method(class, method, &criteria, format!("#m{}", details.graphs.len()));
                let mut data = MethodData { row, remarks: remarks(method), header_line: method.line };
                let flow = parsed.as_ref().and_then(|parsed| flow_of(parsed, method));
                details.add_lines(method);
                let graph = flow.map(|flow| {
                    data.header_line = details.add_flow(setting, &flow, (class, method), sequences.as_mut());
                    Graph::of_flow(&flow, (class, method), setting.outlined)
                        .picture()
                        .map(|picture| picture.svg_element())
                        .unwrap_or_else(|error| {
                            data.remarks.push(printable(&error.to_string()));
                            String::new()
                        })
                });
                details.graphs.push(graph.unwrap_or_default());
                details.data.methods.push(data);
            }
        }
        details.add_leaving(setting);
        details.data.fields = fields::of(page, setting.crossings, |(class, _, pair)| {
            details.line_of(setting, class, pair.definition)
        });
        details
    }

    fn add_leaving(&mut self, setting: Setting) {
        let leaving = setting.crossings.leaving(setting.page);
        for of_method in leaving.chunk_by(|one, other| std::ptr::eq(one.1, other.1)) {
            let (class, method, _) = of_method[0];
            let phrases = Phrases::new(class, method);
            let reader = call_of(&class.name, &method.name, None);
            for &reading @ (.., pair) in of_method {
                let Some(written) = class.site_of(pair.definition) else { continue };
                let place = self.place_of(setting, written, class.definitions[pair.definition].at, 0);
                self.data.leaving.push(LeavingData {
                    spot: self.spots.add(place, Some(pair.status)),
                    variable: printable(&written.variable),
                    status: pair.status.name(),
                    text: printable(&format!("{reader}: {}", ending(&phrases, pair))),
                    href: setting.crossings.to_pair(setting.page, reading),
                });
            }
        }
    }

    /// Where on this page a definition of class scope is. Without a line, it stands by the method of that number.
    fn place_of(
        &mut self,
        setting: Setting,
        written: &DefinitionSite,
        at: Option<Position>,
        method: usize,
    ) -> Place {
        let Setting { site, page, source, .. } = setting;
        let class = page.classes.iter().copied().find(|class| class.id == written.class_id);
        let token = self
            .tokens
            .entry(written.key)
            .or_insert_with(|| source?.followed_definition(site.data, class, written, at));
        let has_row = |at: &Position| {
            source.is_some()
                || at.line == 0
                || class.is_some_and(|it| it.methods.iter().any(|it| it.lines.contains_key(&at.line)))
        };
        let mut methods =
            page.classes.iter().flat_map(|class| class.methods.iter().map(|it| (class.id, Some(it.index))));
        let own = methods.position(|it| it == (written.class_id, written.method)).unwrap_or(method);
        match *token {
            Some(token) => Place::Token(token),
            None if written.is_default => {
                Place::Chip(Row::Header(own), 0, printable(&format!("default {}", written.variable)))
            }
            None => chip(own, "set", &written.variable, at.filter(has_row)),
        }
    }

    /// That of a definition of class scope, in its own file. It is 0 if it has none.
    fn line_of(&self, setting: Setting, class: &ClassReport, definition: DefinitionIndex) -> u16 {
        let written = class.site_of(definition);
        let declared = || {
            let token = (*self.tokens.get(&written?.key)?)?;
            setting.source?.line_at(setting.source?.tokens[token].span.start).try_into().ok()
        };
        class.definitions[definition]
            .at
            .map(|at| at.line)
            .or_else(declared)
            .or(written.map(|it| it.line))
            .unwrap_or(0)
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
        setting: Setting,
        flow: &Flow,
        (class, method): Member,
        mut sequences: Option<&mut SequenceFinder>,
    ) -> u16 {
        let mut subject = Subject {
            setting,
            class,
            number: self.graphs.len(),
            phrases: Phrases::new(class, method),
            finder: PathFinder::new(flow, setting.site.report, (class, method)),
            anchors: setting.source.map(|source| Anchors::new(source, flow, class, method)),
            definitions: FxHashMap::default(),
            company: company(class, method),
        };
        for pair in by_definition(method) {
            self.add_pair(&mut subject, pair, sequences.as_deref_mut());
        }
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

    fn add_pair(&mut self, subject: &mut Subject, pair: Pair, sequences: Option<&mut SequenceFinder>) {
        let is_missed = pair.status == Status::Missed;
        let variable = &subject.class.definitions[pair.definition].variable;
        let token = subject.anchors.as_ref().and_then(|anchors| anchors.read(variable, pair.at));
        let place = token.map_or_else(|| chip(subject.number, "read", variable, Some(pair.at)), Place::Token);
        let path = if is_missed { subject.finder.path(&pair, sequences) } else { Default::default() };

        let data = PairData {
            id: pair.id.to_string(),
            definition: self.add_definition(subject, pair.definition, Some(pair.status)),
            spot: self.spots.add(place, Some(pair.status)),
            status: pair.status.name(),
            text: printable(&ending(&subject.phrases, pair)),
            level: pair.level.map(Level::name),
            calls: path.calls.map(|calls| printable(&calls.to_string())),
            approach: self.data.steps(&path.approach),
            steps: self.data.steps(&path.steps),
            overwritten_at: path.overwritten_at,
            tests: self.data.tests(&pair.tests),
            notes: subject.notes(pair),
        };
        self.data.pairs.push(data);
        self.data.lines.entry(pair.at.line).and_modify(|line| line.misses_pair |= is_missed);
    }

    /// Gives its number on the page.
    fn add_definition(
        &mut self,
        subject: &mut Subject,
        index: DefinitionIndex,
        status: Option<Status>,
    ) -> usize {
        let definition = &subject.class.definitions[index];
        let written = subject.class.site_of(index);
        let setting @ Setting { page, crossings, .. } = subject.setting;
        let place = match written {
            Some(written) => crossings
                .is_on(page, written)
                .then(|| self.place_of(setting, written, definition.at, subject.number)),
            None => {
                let token = subject.anchors.as_ref().and_then(|anchors| anchors.definition(definition));
                Some(token.map_or_else(
                    || chip(subject.number, "set", &definition.variable, definition.at),
                    Place::Token,
                ))
            }
        };
        let spot = place.map(|place| self.spots.add(place, status));
        *subject.definitions.entry(index).or_insert_with(|| {
            let text = printable(subject.phrases.setting(index).as_str());
            let variable = printable(&definition.variable);
            let order = definition.at.map_or(0, |at| u32::from(at.line) << 16 | u32::from(at.offset));
            let href = written.and_then(|it| {
                crossings.to_definition(page, it, self.line_of(setting, subject.class, index))
            });
            let field = written.and_then(|written| written.field.as_deref()).map(printable);
            self.data.definitions.push(DefinitionData {
                method: subject.number,
                spot,
                href,
                field,
                order,
                variable,
                text,
            });
            self.data.definitions.len() - 1
        })
    }
}

fn company(class: &ClassReport, method: &MethodReport) -> FxHashMap<RequirementId, String> {
    let phrases = Phrases::new(class, method);
    let mut notes = FxHashMap::default();
    for Gap { lead, followers } in method.gaps().into_iter().filter(|gap| !gap.followers.is_empty()) {
        notes.insert(
            lead.id,
            format!("A test for it also covers {}.", plural(followers.len(), "more missed pair")),
        );
        let Some(lead) = lead.as_pair() else { continue };
        let note = format!("A test for “{}” covers it too.", phrases.pair(lead, Mood::Happens));
        notes.extend(followers.iter().map(|pair| (pair.id, note.clone())));
    }
    notes
}

impl Subject<'_, '_> {
    fn notes(&self, pair: Pair) -> Vec<String> {
        let obstacle = pair.obstacle().map(|it| format!("No input can cover it: {it}. No total counts it."));
        let hidden = pair.is_beyond_branches().then(|| "Branch coverage cannot show this gap.".to_owned());
        let paths = pair
            .missed_paths()
            .map(|path| format!("Missed path: {}.", self.phrases.path(pair, path, Mood::Happens)));
        let notes =
            obstacle.into_iter().chain(hidden).chain(self.company.get(&pair.id).cloned()).chain(paths);
        notes.map(|note| printable(&note)).collect()
    }
}

/// `method` is a number on the page.
fn chip(method: usize, verb: &str, variable: &str, at: Option<Position>) -> Place {
    let header = Row::Header(method);
    let variable = printable(variable);
    match at {
        None => Place::Chip(header, 0, variable),
        Some(Position { line: 0, offset }) => {
            Place::Chip(header, offset, format!("{verb} {variable} @{offset}"))
        }
        Some(Position { line, offset }) => Place::Chip(Row::Line(line), offset, format!("{verb} {variable}")),
    }
}

/// As in "never read at 14".
fn ending(phrases: &Phrases, pair: Pair) -> String {
    phrases.reading(pair, Mood::of(pair.status))
}

/// As in "never false", or "2nd test never true".
fn never(phrases: &Phrases, turn: Turn) -> String {
    match turn.outcome {
        Outcome::Case => format!("never goes to {}", turn.target.line),
        Outcome::Default => "never takes its default".into(),
        Outcome::True | Outcome::False => {
            let which = phrases.rank_on_line(turn).map_or(String::new(), |rank| format!("{rank} test "));
            format!("{which}never {}", turn.outcome == Outcome::True)
        }
    }
}

fn remarks(method: &MethodReport) -> Vec<String> {
    let unmeasured = shortfall(method).map(|shortfall| shortfall + ".");
    let shared = (!method.boxed.is_empty())
        .then(|| format!("Not measured, because a closure shares them: {}.", method.boxed.join(", ")));
    unmeasured
        .into_iter()
        .chain(pathless(method).map(|it| it + "."))
        .chain(shared)
        .map(|remark| printable(&remark))
        .collect()
}
