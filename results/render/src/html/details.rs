//! Works out what a source page shows of each method: its spots, its pairs with their paths, and its graph.

use ducat_coverage::wording::{Phrases, call_of, scope_flag};
use ducat_coverage::{ClassReport, Criterion, DefinitionIndex, MethodReport, Pair, Status};
use ducat_method::Class;
use ducat_method::feasibility::Project;
use ducat_method::members::Level;
use ducat_text::printable;
use ducat_witness::{DefUsePath, Step};
use rustc_hash::FxHashMap;

use super::followed_definitions::FollowedDefinitions;
use super::links::{FollowedPair, Links};
use super::notes::{self, Notes};
use super::page::{Page, method_link};
use super::page_data::{DefinitionData, LeavingData, LineData, MethodData, PageData, PairData};
use super::spots::{Place, Spots};
use super::{Website, fields, table};
use crate::graph::Graph;
use crate::source::{Anchors, SourceText};
use crate::target::Member;
use crate::witness::{OutlinedReport, PathFinder, SequenceFinder, by_definition, flow_of};

#[derive(Default)]
pub(super) struct Details {
    pub data: PageData,
    pub spots: Spots,
    /// The picture of each method, which is empty if the method has none.
    pub graphs: Vec<String>,
}

/// Fills in the details of one page.
struct Builder<'p> {
    website: &'p Website<'p>,
    page: &'p Page<'p>,
    source: Option<&'p SourceText>,
    links: &'p Links<'p>,
    outlined: Option<&'p OutlinedReport<'p>>,
    project: &'p Project<'p>,
    criteria: Vec<Criterion>,
    sequences: Option<SequenceFinder<'p>>,
    followed: FollowedDefinitions<'p>,
    details: Details,
}

/// The method whose pairs are being added.
struct CurrentMethod<'m, 'a> {
    class: &'m ClassReport,
    /// Its number on the page.
    number: usize,
    notes: Notes<'m>,
    paths: PathFinder<'m, 'a>,
    anchors: Option<Anchors<'m>>,
    /// The page's number for each of the class's definitions that it has used.
    definitions: FxHashMap<DefinitionIndex, usize>,
}

impl Details {
    pub fn of(
        website: &Website,
        page: &Page,
        source: Option<&SourceText>,
        links: &Links,
        outlined: Option<&OutlinedReport>,
        project: &Project,
    ) -> Self {
        let mut builder = Builder {
            website,
            page,
            source,
            links,
            outlined,
            project,
            criteria: website.criteria(),
            sequences: outlined.map(SequenceFinder::new),
            followed: FollowedDefinitions::new(website.data, page, source),
            details: Self::default(),
        };
        for class in &page.classes {
            let parsed = class.parse_aligned(website.data.bytes_of(class.id));
            for method in &class.methods {
                builder.add_method(parsed.as_ref(), (class, method));
            }
        }
        builder.add_leaving_pairs();

        let mut details = builder.details;
        details.data.fields = fields::of(page, links, &builder.followed);
        details.data.criteria = builder.criteria.iter().map(|criterion| criterion.name()).collect();
        details.data.graphs_file = page.graphs_file();
        details.data.scope_flag = scope_flag(website.report.scope);
        details
    }
}

impl Builder<'_> {
    fn add_method<'a>(&mut self, parsed: Option<&'a Class<'a>>, (class, method): Member) {
        let number = self.details.data.methods.len();
        let mut data = MethodData {
            row: table::Row::of_method(class, method, &self.criteria, method_link(number)),
            remarks: notes::on_method(method),
            header_line: method.line,
            is_for_defaults: method.is_for_defaults,
        };
        let mut graph = String::new();
        self.add_lines(method);
        if let Some(flow) = parsed.and_then(|parsed| flow_of(parsed, method)) {
            let mut current = CurrentMethod {
                class,
                number,
                notes: Notes::of(class, method),
                paths: PathFinder::new(&flow, self.website.report, (class, method), self.project),
                anchors: self.source.map(|source| Anchors::new(source, &flow, class, method)),
                definitions: FxHashMap::default(),
            };
            self.add_requirements(&mut current, method);
            data.header_line =
                current.anchors.and_then(|anchors| anchors.header_line()).unwrap_or(method.line);
            match Graph::of_flow(&flow, (class, method), self.outlined).picture() {
                Ok(picture) => graph = picture.svg_element(),
                Err(error) => data.remarks.push(printable(&error.to_string())),
            }
        }
        self.details.graphs.push(graph);
        self.details.data.methods.push(data);
    }

    /// Several methods may have code on one line, which ran if it did in any.
    fn add_lines(&mut self, method: &MethodReport) {
        let data = &mut self.details.data;
        for (&number, line) in &method.lines {
            let tests = data.tests(&line.tests);
            let known = data.lines.entry(number).or_insert_with(|| LineData::new(line.status));
            known.status = known.status.max(line.status);
            known.tests.extend(tests);
        }
    }

    /// Adds a method's pairs, its unused definitions and its branches.
    fn add_requirements(&mut self, current: &mut CurrentMethod, method: &MethodReport) {
        for pair in by_definition(method) {
            self.add_pair(current, pair);
        }
        for &definition in &method.unused {
            self.add_definition(current, definition, None);
        }
        for &(turn, status) in &method.branches {
            let Some(line) = self.details.data.lines.get_mut(&turn.decision.line) else { continue };
            if let Some(step) = current.paths.turn(turn) {
                line.branches.push((status.name(), step.sentence.to_string()));
            }
            if status == Status::Missed {
                line.missed_branches.push(current.notes.on_missed_branch(turn));
            }
        }
    }

    fn add_pair(&mut self, current: &mut CurrentMethod, pair: Pair) {
        let variable = &current.class.definitions[pair.definition].variable;
        let place = match current.anchors.as_ref().and_then(|anchors| anchors.read(variable, pair.at)) {
            Some(token) => Place::Token(token),
            None => Place::chip(current.number, "read", variable, Some(pair.at)),
        };
        let path = if pair.is_missed() {
            current.paths.path(&pair, self.sequences.as_mut())
        } else {
            DefUsePath::default()
        };
        let definition = self.add_definition(current, pair.definition, Some(pair.status));
        let through = self.add_copies(pair);
        let is_flow = current.class.site_of(pair.definition).is_some_and(|site| site.maker.is_some());
        let address = |step: &Step| {
            self.links.to_line(self.page, step.source.as_deref(), step.line).filter(|_| is_flow)
        };
        let data = &mut self.details.data;
        let pair_data = PairData {
            id: pair.id.to_string(),
            definition,
            spot: self.details.spots.add(place, Some(pair.status)),
            through,
            status: pair.status.name(),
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
        if let Some(line) = data.lines.get_mut(&pair.at.line) {
            line.misses_pair |= pair.is_missed();
        }
    }

    /// The spots of those copies of a pair that have a token on this page.
    fn add_copies(&mut self, pair: Pair) -> Vec<usize> {
        let on_page = pair.through().iter().filter(|copy| self.links.has_class(self.page, copy.class_id));
        let tokens: Vec<_> = on_page.filter_map(|copy| self.source?.handover(copy)).collect();
        tokens
            .into_iter()
            .map(|token| self.details.spots.add(Place::Token(token), Some(pair.status)))
            .collect()
    }

    /// Notes that a pair with this status starts at a definition, and gives the definition's number on the page.
    fn add_definition(
        &mut self,
        current: &mut CurrentMethod,
        index: DefinitionIndex,
        status: Option<Status>,
    ) -> usize {
        let place = self.place_of_definition(current, index);
        let spot = place.map(|place| self.details.spots.add(place, status));
        if let Some(&number) = current.definitions.get(&index) {
            return number;
        }
        let definition = &current.class.definitions[index];
        let written = current.class.site_of(index);
        let link = |written| {
            self.links.to_definition(self.page, written, self.followed.line(written, definition.at))
        };
        let definitions = &mut self.details.data.definitions;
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
                self.details.data.leaving.push(LeavingData {
                    spot: self.details.spots.add(place, Some(pair.status)),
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
