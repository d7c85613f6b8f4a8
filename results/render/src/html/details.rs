//! Works out what a source page shows of each method: its spots, its pairs with their paths, and its graph.

use ducat_coverage::wording::{Phrases, call_of, scope_flag};
use ducat_coverage::{ClassReport, Criterion, DefinitionIndex, MethodReport, Pair, Report, Status};
use ducat_method::Class;
use ducat_method::feasibility::Project;
use ducat_method::members::Level;
use ducat_text::printable;
use ducat_witness::{DefUsePath, Step};
use maud::Markup;
use rustc_hash::FxHashMap;

use super::code_data::{ClassData, CodeData, LineData, MethodData};
use super::followed_definitions::FollowedDefinitions;
use super::links::{FollowedPair, Links};
use super::notes::{self, Notes};
use super::page::Page;
use super::page_data::{DefinitionData, LeavingData, MethodFigures, PageData, PairData};
use super::spots::{Place, Spots};
use super::table::Row;
use super::{SiteScope, fields, findings, frame, names};
use crate::graph::Graph;
use crate::source::{Anchors, SourceText};
use crate::target::Member;
use crate::witness::{OutlinedReport, PathFinder, SequenceFinder, by_definition, flow_of};

/// Graphs are a third of a site's files and over a quarter of its size, and few are ever opened.
const MOST_CLASSES_WITH_GRAPHS: usize = 10_000;

pub(super) struct Details {
    pub data: PageData,
    /// The picture of each method, which is empty if the method has none.
    pub graphs: Vec<String>,
    pub caveats: Markup,
}

/// What a scope takes from the one that wrote a page, and so need not work out.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Share {
    Nothing,
    Code,
    CodeAndGraphs,
}

/// Fills in the details of one page.
struct Builder<'p> {
    site_scope: &'p SiteScope<'p>,
    page: &'p Page<'p>,
    share: Share,
    source: Option<&'p SourceText>,
    links: &'p Links<'p>,
    outlined: Option<&'p OutlinedReport<'p>>,
    project: &'p Project<'p>,
    criteria: Vec<Criterion>,
    sequences: Option<SequenceFinder<'p>>,
    followed: FollowedDefinitions<'p>,
    data: PageData,
    code: CodeData,
    spots: Spots,
    graphs: Vec<String>,
}

/// The method whose pairs are being added.
struct CurrentMethod<'m, 'a> {
    class: &'m ClassReport,
    method: &'m MethodReport,
    /// Its number on the page.
    number: usize,
    notes: Notes<'m>,
    paths: PathFinder<'m, 'a>,
    anchors: Option<Anchors<'m>>,
    /// The page's number for each of the class's definitions that it has used.
    definitions: FxHashMap<DefinitionIndex, usize>,
}

impl Share {
    /// Most files have no pairs in flow scope, and are not parsed again for it.
    pub fn needs_source(self, site_scope: &SiteScope, page: &Page, links: &Links) -> bool {
        let mut methods = page.classes.iter().flat_map(|class| &class.methods);
        methods.any(|method| self.needs_flow(site_scope, method)) || !links.leaving(page).is_empty()
    }

    fn draws_graphs(self, site_scope: &SiteScope) -> bool {
        self != Self::CodeAndGraphs && site_scope.report.classes.len() <= MOST_CLASSES_WITH_GRAPHS
    }

    fn needs_flow(self, site_scope: &SiteScope, method: &MethodReport) -> bool {
        let has_spots = !method.requirements.is_empty() || !method.unused.is_empty();
        self != Self::CodeAndGraphs || (site_scope.shows_pairs() && has_spots)
    }
}

impl Details {
    pub fn of(
        site_scope: &SiteScope,
        page: &Page,
        share: Share,
        source: Option<&SourceText>,
        links: &Links,
        outlined: Option<&OutlinedReport>,
        project: &Project,
    ) -> Self {
        let mut builder = Builder {
            site_scope,
            page,
            share,
            source,
            links,
            outlined,
            project,
            criteria: site_scope.criteria(),
            sequences: outlined.map(SequenceFinder::new),
            followed: FollowedDefinitions::new(site_scope.data, page, source),
            data: PageData::default(),
            code: CodeData::default(),
            spots: Spots::default(),
            graphs: Vec::new(),
        };
        for class in &page.classes {
            builder.add_class(class);
        }
        builder.add_leaving_pairs();

        let Builder { mut data, code, spots, graphs, criteria, followed, .. } = builder;
        let scope = site_scope.report.scope;
        data.scope = scope;
        data.stem = page.stem.clone();
        data.scope_flag = scope_flag(scope);
        data.criteria = criteria.iter().map(|criterion| criterion.name()).collect();
        data.totals = Row::new(Report::totals_of(&page.classes), &criteria);
        data.code = (share == Share::Nothing).then_some(code);
        data.graphs_file = share.draws_graphs(site_scope).then(|| page.stem.graphs_file(scope));
        data.spots = spots.into_data(source);
        data.fields = fields::of(page, links, &followed);
        Self { data, graphs, caveats: frame::caveats(site_scope) }
    }
}

impl Builder<'_> {
    fn add_class(&mut self, class: &ClassReport) {
        let needs_flow = class.methods.iter().any(|method| self.share.needs_flow(self.site_scope, method));
        let parsed =
            if needs_flow { class.parse_aligned(self.site_scope.data.bytes_of(class.id)) } else { None };
        for (method, name) in class.methods.iter().zip(names::of_methods(class)) {
            let parsed = parsed.as_ref().filter(|_| self.share.needs_flow(self.site_scope, method));
            self.add_method(parsed, (class, method), name);
        }
        self.code.classes.push(ClassData::of(class, self.source));
        self.data.classes.push(Row::of_class(class, &self.criteria));
    }

    fn add_method<'a>(&mut self, parsed: Option<&'a Class<'a>>, (class, method): Member, name: String) {
        let mut line = method.line;
        let mut remarks = notes::on_method(method);
        let mut graph = String::new();
        if self.share == Share::Nothing {
            self.add_lines(method);
        }
        if let Some(flow) = parsed.and_then(|parsed| flow_of(parsed, method)) {
            let mut current = CurrentMethod {
                class,
                method,
                number: self.data.methods.len(),
                notes: Notes::of(class, method),
                paths: PathFinder::new(&flow, self.site_scope.report, (class, method), self.project),
                anchors: self.source.map(|source| Anchors::new(source, &flow, class, method)),
                definitions: FxHashMap::default(),
            };
            if self.site_scope.shows_pairs() {
                self.add_pairs(&mut current);
            }
            if self.share == Share::Nothing {
                self.add_branches(&current);
            }
            line = current.anchors.and_then(|anchors| anchors.header_line()).unwrap_or(line);
            if self.share.draws_graphs(self.site_scope) {
                match Graph::of_flow(&flow, (class, method), self.outlined).picture() {
                    Ok(picture) => graph = picture.svg_element(),
                    Err(error) => remarks.push(printable(&error.to_string())),
                }
            }
        }
        self.graphs.push(graph);
        self.data.findings.extend(findings::of(self.site_scope.report, class, method));
        self.data.methods.push(MethodFigures { row: Row::of_method(method, &self.criteria), remarks });
        let class = self.code.classes.len();
        self.code.methods.push(MethodData { class, name, line, is_for_defaults: method.is_for_defaults });
    }

    /// Several methods may have code on one line, which ran if it did in any.
    fn add_lines(&mut self, method: &MethodReport) {
        for (&number, line) in &method.lines {
            let known = self.code.lines.entry(number).or_insert_with(|| LineData::new(line.status));
            known.status = known.status.max(line.status);
            known.tests.extend(self.data.tests(&line.tests));
        }
    }

    fn add_branches(&mut self, current: &CurrentMethod) {
        for &(turn, status) in &current.method.branches {
            let Some(line) = self.code.lines.get_mut(&turn.decision.line) else { continue };
            if let Some(step) = current.paths.turn(turn) {
                line.branches.push((status.name(), step.sentence.to_string()));
            }
            if status == Status::Missed {
                line.missed.push(current.notes.on_missed_branch(turn));
            }
        }
    }

    /// Adds a method's pairs and its unused definitions.
    fn add_pairs(&mut self, current: &mut CurrentMethod) {
        for pair in by_definition(current.method) {
            self.add_pair(current, pair);
        }
        for &definition in &current.method.unused {
            self.add_definition(current, definition);
        }
    }

    fn add_pair(&mut self, current: &mut CurrentMethod, pair: Pair) {
        let variable = &current.class.definitions[pair.definition].variable;
        let place = match current.anchors.as_ref().and_then(|anchors| anchors.read(variable, pair.at)) {
            Some(token) => Place::Token(token),
            None => Place::chip(current.number, "read", variable, Some(pair.at)),
        };
        // A statement of several lines may have its code on another line than the variable.
        let line_of_token = match (&place, self.source) {
            (&Place::Token(token), Some(source)) => u16::try_from(source.line_of(token)).ok(),
            _ => None,
        };
        let line =
            line_of_token.filter(|line| current.method.lines.contains_key(line)).unwrap_or(pair.at.line);
        let path = if pair.is_missed() {
            current.paths.path(&pair, self.sequences.as_mut())
        } else {
            DefUsePath::default()
        };
        let definition = self.add_definition(current, pair.definition);
        let through = self.add_copies(pair);
        let is_flow = current.class.site_of(pair.definition).is_some_and(|site| site.maker.is_some());
        let address = |step: &Step| {
            self.links.to_line(self.page, step.source.as_deref(), step.line).filter(|_| is_flow)
        };
        let data = &mut self.data;
        let pair_data = PairData {
            id: pair.id.to_string(),
            definition,
            spot: self.spots.add(place),
            through,
            status: pair.status.name(),
            missed_on: pair.is_missed().then_some(line),
            text: notes::sentence(&current.notes.phrases, pair),
            level: pair.level.map(Level::name),
            calls: path.calls.map(|calls| printable(&calls.to_string())),
            approach: data.steps(&path.approach, &address),
            steps: data.steps(&path.steps, &address),
            overwritten_at: path.overwritten_at,
            tests: data.tests(&pair.tests),
            notes: current.notes.on_pair(pair),
        };
        data.pairs.push(pair_data);
    }

    /// The spots of those copies of a pair that have a token on this page.
    fn add_copies(&mut self, pair: Pair) -> Vec<usize> {
        let on_page = pair.through().iter().filter(|copy| self.links.has_class(self.page, copy.class_id));
        let tokens: Vec<_> = on_page.filter_map(|copy| self.source?.handover(copy)).collect();
        tokens.into_iter().map(|token| self.spots.add(Place::Token(token))).collect()
    }

    /// Gives the definition's number on the page.
    fn add_definition(&mut self, current: &mut CurrentMethod, index: DefinitionIndex) -> usize {
        if let Some(&number) = current.definitions.get(&index) {
            return number;
        }
        let spot = self.place_of_definition(current, index).map(|place| self.spots.add(place));
        let definition = &current.class.definitions[index];
        let written = current.class.site_of(index);
        let link = |written| {
            self.links.to_definition(self.page, written, self.followed.line(written, definition.at))
        };
        let definitions = &mut self.data.definitions;
        definitions.push(DefinitionData {
            method: current.number,
            spot,
            href: written.and_then(link),
            field: written.and_then(|written| written.field.as_deref()).map(printable),
            order: definition.at.map_or(0, |at| u32::from(at.line) << 16 | u32::from(at.offset)),
            variable: printable(&definition.variable),
            text: printable(current.notes.phrases.definition(index).as_str()),
        });
        current.definitions.insert(index, definitions.len() - 1);
        definitions.len() - 1
    }

    /// `None` if the definition is on another page.
    fn place_of_definition(&mut self, current: &CurrentMethod, index: DefinitionIndex) -> Option<Place> {
        let definition = &current.class.definitions[index];
        if let Some(written) = current.class.site_of(index) {
            if !self.links.is_on(self.page, written) {
                return None;
            }
            return Some(self.followed.place(written, definition.at, current.number));
        }
        Some(match current.anchors.as_ref().and_then(|anchors| anchors.definition(definition)) {
            Some(token) => Place::Token(token),
            None => Place::chip(current.number, "set", &definition.variable, definition.at),
        })
    }

    /// Adds the pairs that start on this page and end on another.
    fn add_leaving_pairs(&mut self) {
        for of_method in self.links.leaving(self.page).chunk_by(FollowedPair::ends_in_same_method) {
            let FollowedPair { class, method, .. } = of_method[0];
            let phrases = Phrases::new(class, method);
            let reader = call_of(&class.name, &method.name, None);
            for &followed @ FollowedPair { written, pair, .. } in of_method {
                let place = self.followed.place(written, class.definitions[pair.definition].at, 0);
                let through = self.add_copies(pair);
                self.data.leaving.push(LeavingData {
                    spot: self.spots.add(place),
                    through,
                    variable: printable(&written.variable),
                    status: pair.status.name(),
                    text: printable(&format!("{reader}: {}", notes::sentence(&phrases, pair))),
                    href: self.links.to_pair(self.page, followed),
                });
            }
        }
    }
}
