//! Asks `ducat_witness` about the pairs of a report. Nothing else joins the searches to the coverage model.

use std::cell::OnceCell;

use ducat_coverage::scopes::class::Outlines;
use ducat_coverage::scopes::flow::{Handover, HandoverKind};
use ducat_coverage::wording::{Role, Waypoint, Wording, call_of};
use ducat_coverage::{ClassReport, MethodReport, Pair, Report, Requirement, Scope, SiteKey};
use ducat_data::{ClassId, ExecutionData};
use ducat_method::feasibility::Project;
use ducat_method::items::{Definition, Position, Turn};
use ducat_method::values::Maker;
use ducat_method::{Class, Flow};
use ducat_program::units::{MemberId, Program, Writer};
use ducat_witness::{ClassDefinition, ClassDefinitionKind, ClassPair, Codebase, DefUsePath, Step, StepKind};
use rustc_hash::FxHashMap;

use crate::target::Member;

/// A report beside the outlines of its classes, which the searches of class scope run on. Threads share it.
pub struct OutlinedReport<'a> {
    report: &'a Report,
    pub(crate) data: &'a ExecutionData,
    outlines: &'a Outlines<'a>,
    pub(crate) program: Program<'a>,
    classes: FxHashMap<ClassId, &'a ClassReport>,
}

impl OutlinedReport<'_> {
    /// Outlines the classes of `coverage`, which the report was made of, for as long as `work` runs.
    pub fn with<T>(report: &Report, data: &ExecutionData, work: impl FnOnce(&OutlinedReport) -> T) -> T {
        let outlines = &Outlines::of(data);
        let classes = report.classes.iter().map(|class| (class.id, class)).collect();
        work(&OutlinedReport { report, data, outlines, program: outlines.program(), classes })
    }

    /// Outlines the classes only in class scope, so that the other scopes do not pay for it.
    pub fn if_needed<T>(
        report: &Report,
        data: &ExecutionData,
        work: impl FnOnce(Option<&OutlinedReport>) -> T,
    ) -> T {
        match report.scope {
            Scope::Class => Self::with(report, data, |outlined| work(Some(outlined))),
            _ => work(None),
        }
    }
}

impl<'a> OutlinedReport<'a> {
    /// The index that a class has in the program.
    pub(crate) fn position_of(&self, class: ClassId) -> Option<usize> {
        self.outlines.position_of(class)
    }

    pub(crate) fn id_of(&self, (class, method): Member) -> Option<MemberId> {
        Some(MemberId { class: self.position_of(class.id)?, index: method.index })
    }

    /// The report of a method, unless it is generated or the report does not show it.
    pub(crate) fn member(&self, id: MemberId) -> Option<Member<'a>> {
        let class = *self.classes.get(&self.outlines.id_of(id.class))?;
        Some((class, class.method(id.index)?))
    }

    /// The offset and the variable of each write to a field that class scope follows.
    pub(crate) fn writes_in(&self, class: &ClassReport, method: &MethodReport) -> Vec<(u16, String)> {
        let Some(class) = self.position_of(class.id) else { return Vec::new() };
        let writes = self.program.classes[class].writes.iter().filter(|write| write.method == method.index);
        let variable = |target| ducat_witness::variable_name(&self.program, class, target);
        writes.filter_map(|write| Some((write.at?.offset, variable(&write.target)?))).collect()
    }

    pub(crate) fn name_of(&self, method: MemberId, beside: Option<usize>) -> String {
        ducat_witness::call_name(&self.program, method, beside)
    }

    pub(crate) fn body_of(&self, method: MemberId) -> Option<MemberId> {
        ducat_witness::body_of(&self.program, method)
    }
}

impl Codebase for OutlinedReport<'_> {
    fn program(&self) -> &Program<'_> {
        &self.program
    }

    fn class(&self, class: usize) -> Option<Class<'_>> {
        let id = self.outlines.id_of(class);
        let mut class = Class::parse(self.data.bytes_of(id)).ok()?;
        if let Some(report) = self.classes.get(&id) {
            class.alignment = report.alignment().clone();
        }
        Some(class)
    }

    fn source_path(&self, class: usize) -> Option<&str> {
        self.report.source_path(self.outlines.id_of(class))
    }

    fn original_read(&self, read: MemberId) -> MemberId {
        self.outlines.original_read(&self.program, read)
    }

    fn original_writer(&self, writer: Writer) -> Writer {
        self.outlines.original_writer(&self.program, writer)
    }
}

/// Finds the paths of the pairs that class scope follows. Keep one for a class, since its searches serve many pairs.
pub(crate) struct SequenceFinder<'a> {
    outlined: &'a OutlinedReport<'a>,
    finder: ducat_witness::SequenceFinder<'a>,
}

impl<'a> SequenceFinder<'a> {
    pub fn new(outlined: &'a OutlinedReport<'a>) -> Self {
        Self { outlined, finder: ducat_witness::SequenceFinder::new(outlined) }
    }

    fn path_to_use(&mut self, (class, method): Member, pair: Pair) -> Option<DefUsePath> {
        let site = class.site_of(pair.definition)?;
        let SiteKey::Writer(id) = site.key else { return None };
        let definition = &class.definitions[pair.definition];
        let kind = match site.field {
            _ if site.is_default => ClassDefinitionKind::DefaultValue,
            _ if let Some(framework) = site.framework => ClassDefinitionKind::Filling(framework),
            Some(_) => ClassDefinitionKind::FieldWrite,
            None => ClassDefinitionKind::Argument,
        };
        self.finder.path_to_use(&ClassPair {
            definition: ClassDefinition {
                kind,
                id,
                class: self.outlined.position_of(site.class_id)?,
                method: site.method,
                method_line: site.line,
                variable: &site.variable,
                at: definition.at,
            },
            reader: self.outlined.id_of((class, method))?,
            variable: &definition.variable,
            read: pair.at,
            level: pair.level,
        })
    }
}

/// Finds what a test must do to cover the requirements of one method.
pub(crate) struct PathFinder<'f, 'a> {
    report: &'f Report,
    member: Member<'f>,
    /// It reads all the pairs of the method, so they share one.
    wording: OnceCell<Wording<'f>>,
    finder: ducat_witness::PathFinder<'f, 'a>,
}

impl<'f, 'a> PathFinder<'f, 'a> {
    pub fn new(
        flow: &'f Flow<'a>,
        report: &'f Report,
        (class, method): Member<'f>,
        project: &'f Project<'f>,
    ) -> Self {
        let finder = ducat_witness::PathFinder::new(flow, method.line, project);
        Self { report, member: (class, method), wording: OnceCell::new(), finder }
    }

    pub fn without_needless_steps(self) -> Self {
        Self { finder: self.finder.without_needless_steps(), ..self }
    }

    /// Without `sequences`, the path of a pair that class scope follows starts at its use.
    pub fn path(&mut self, requirement: &Requirement, sequences: Option<&mut SequenceFinder>) -> DefUsePath {
        let (class, method) = self.member;
        let by_waypoints = || {
            let wording = self.wording.get_or_init(|| Wording::new(self.report, class, method));
            path_through(wording.waypoints(requirement))
        };
        let Some(pair) = requirement.as_pair() else { return by_waypoints() };
        let searched = ducat_witness::Pair {
            definition: &class.definitions[pair.definition],
            read: pair.at,
            turn: pair.turn,
        };
        if class.site_of(pair.definition).is_none() {
            return self.finder.path(searched);
        }
        let searched_path = sequences.and_then(|sequences| sequences.path_to_use(self.member, pair));
        let mut path = searched_path.unwrap_or_else(by_waypoints);
        if let Some(last_copy) = last_copy(class, pair) {
            path.steps.extend(self.finder.steps_between(&last_copy, pair.at));
        }
        path.steps.extend(self.finder.use_steps(searched));
        path
    }

    /// The step that takes a branch of the report.
    pub fn turn(&self, turn: Turn) -> Option<Step> {
        self.finder.branch_step(turn)
    }
}

/// In flow scope, the assignment or the entry that gives the value to the variable of the use, if that reads one.
fn last_copy(class: &ClassReport, pair: Pair) -> Option<Definition> {
    let maker = class.site_of(pair.definition)?.maker.as_ref()?;
    let at = match pair.through().last().map(AsRef::as_ref) {
        Some(&Handover { line, offset: Some(offset), .. }) => Some(Position { line, offset }),
        Some(Handover { kind: HandoverKind::Argument | HandoverKind::Capture, .. }) => None,
        None if matches!(maker, Maker::Parameter(_)) => None,
        _ => return None,
    };
    let origin = &class.definitions[pair.definition];
    Some(Definition { variable: origin.variable.clone(), at, ..*origin })
}

/// The path of a requirement that needs no search. What comes before its definition is the approach.
fn path_through(waypoints: Vec<Waypoint>) -> DefUsePath {
    let definition = waypoints.iter().position(|waypoint| waypoint.role == Role::Definition);
    let step = |Waypoint { role, source, line, order }| Step {
        kind: match role {
            Role::Call => StepKind::Call,
            Role::Definition => StepKind::Definition,
            Role::Copy => StepKind::Copy,
            Role::Use => StepKind::Use,
        },
        line,
        sentence: order.into(),
        source: source.map(Into::into),
    };
    let mut approach: Vec<_> = waypoints.into_iter().map(step).collect();
    let steps = approach.split_off(definition.unwrap_or(0));
    DefUsePath { approach, steps, ..DefUsePath::default() }
}

pub struct FoundPath<'r> {
    pub method: &'r MethodReport,
    pub requirement: &'r Requirement,
    pub path: DefUsePath,
}

/// The paths of the requirements that `wanted` picks, method by method and definition by definition. `bytes` is the
/// class file that `class` was made from. Only class scope needs `outlined`.
pub fn find_paths<'r>(
    report: &'r Report,
    outlined: Option<&OutlinedReport>,
    project: &Project,
    bytes: &[u8],
    class: &'r ClassReport,
    wanted: impl Fn(&Requirement) -> bool,
) -> Vec<FoundPath<'r>> {
    let mut sequences = outlined.map(SequenceFinder::new);
    let Some(parsed) = class.parse_aligned(bytes) else { return Vec::new() };
    let mut found = Vec::new();
    for method in &class.methods {
        let mut requirements: Vec<_> =
            method.own_requirements().filter(|requirement| wanted(requirement)).collect();
        if requirements.is_empty() {
            continue;
        }
        let Some(flow) = flow_of(&parsed, method) else { continue };
        let mut finder = PathFinder::new(&flow, report, (class, method), project);
        // In this order the finder searches from each definition only once.
        requirements.sort_by_key(|requirement| requirement.definition());
        for requirement in requirements {
            found.push(FoundPath { method, requirement, path: finder.path(requirement, sequences.as_mut()) });
        }
    }
    found
}

/// In flow scope, the branches that a test must take in the method of a pair's origin to get there.
pub(crate) fn steps_to_origin(
    report: &Report,
    data: &ExecutionData,
    project: &Project,
    (class, reader): Member,
    requirement: &Requirement,
) -> Option<Vec<Step>> {
    let definition = requirement.definition()?;
    let site = class.site_of(definition).filter(|site| site.maker.is_some())?;
    let maker = report.class(site.class_id)?;
    let method = maker.method(site.method?)?;
    let parsed = maker.parse_aligned(data.bytes_of(maker.id))?;
    let flow = flow_of(&parsed, method)?;
    let finder = ducat_witness::PathFinder::new(&flow, method.line, project).without_needless_steps();
    let mut steps = finder.steps_to(class.definitions[definition].at?.offset);
    if !std::ptr::eq(method, reader) {
        let place = call_of(&site.class, &site.method_name, Some(&class.name));
        for step in &mut steps {
            step.sentence = format!("{} in {place}", step.sentence).into();
            step.source = site.source.as_deref().filter(|_| site.source != class.source).map(Into::into);
        }
    }
    Some(steps)
}

pub(crate) fn flow_of<'a>(class: &'a Class<'a>, method: &MethodReport) -> Option<Flow<'a>> {
    Flow::of(class, class.file.methods.get(method.index)?).ok()
}

/// The pairs of a method in the order in which a [`PathFinder`] searches from each definition only once.
pub(crate) fn by_definition(method: &MethodReport) -> Vec<Pair<'_>> {
    let mut pairs: Vec<_> = method.pairs().collect();
    pairs.sort_by_key(|pair| pair.definition);
    pairs
}
