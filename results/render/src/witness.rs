//! Asks `ducat_witness` about the pairs of a report. Nothing else joins the searches to the coverage model.

use ducat_collector::{ClassId, Coverage};
use ducat_coverage::class_scope::Outlines;
use ducat_coverage::{ClassReport, MethodReport, PairReport, Report, Scope};
use ducat_method::requirements::Turn;
use ducat_method::{Class, Flow};
use ducat_program::units::{MemberId, Program, Writer};
use ducat_witness::{ClassDefinition, ClassDefinitionKind, ClassPair, Codebase, DefUsePath, Pair, Step};
use rustc_hash::FxHashMap;

use crate::target::Member;

/// A report beside the outlines of its classes, which the searches of class scope run on. Threads share it.
pub struct OutlinedReport<'a> {
    report: &'a Report,
    pub(crate) coverage: &'a Coverage,
    outlines: &'a Outlines<'a>,
    pub(crate) program: Program<'a>,
    classes: FxHashMap<ClassId, &'a ClassReport>,
}

impl OutlinedReport<'_> {
    /// Outlines the classes of `coverage`, which the report was made of, for as long as `work` runs.
    pub fn with<T>(report: &Report, coverage: &Coverage, work: impl FnOnce(&OutlinedReport) -> T) -> T {
        let outlines = &Outlines::of(coverage);
        let classes = report.classes.iter().map(|class| (class.id, class)).collect();
        work(&OutlinedReport { report, coverage, outlines, program: outlines.program(), classes })
    }

    /// Outlines the classes only in class scope, so that the other scopes do not pay for it.
    pub fn if_needed<T>(
        report: &Report,
        coverage: &Coverage,
        work: impl FnOnce(Option<&OutlinedReport>) -> T,
    ) -> T {
        match report.scope {
            Scope::Class => Self::with(report, coverage, |outlined| work(Some(outlined))),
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
        Some((class, class.methods.iter().find(|method| method.index == id.index)?))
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

    fn class_file(&self, class: usize) -> &[u8] {
        self.coverage.bytes_of(self.outlines.id_of(class))
    }

    fn source_path(&self, class: usize) -> Option<&str> {
        self.report.sources.get(&self.outlines.id_of(class)).map(String::as_str)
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

    fn path_to_use(&mut self, (class, method): Member, pair: &PairReport) -> Option<DefUsePath> {
        let origin = class.origin_of(pair.definition)?;
        let definition = &class.definitions[pair.definition];
        let kind = match origin.field {
            _ if origin.is_default => ClassDefinitionKind::DefaultValue,
            Some(_) => ClassDefinitionKind::FieldWrite,
            None => ClassDefinitionKind::Argument,
        };
        self.finder.path_to_use(&ClassPair {
            definition: ClassDefinition {
                kind,
                id: origin.id,
                class: self.outlined.position_of(origin.class_id)?,
                method: origin.method,
                method_line: origin.line,
                variable: &origin.variable,
                at: definition.at,
            },
            reader: self.outlined.id_of((class, method))?,
            variable: &definition.variable,
            read: pair.read,
            level: pair.level,
        })
    }
}

/// Finds the paths of the pairs of one method.
pub(crate) struct PathFinder<'f, 'a> {
    class: &'f ClassReport,
    method: &'f MethodReport,
    finder: ducat_witness::PathFinder<'f, 'a>,
}

impl<'f, 'a> PathFinder<'f, 'a> {
    pub fn new(flow: &'f Flow<'a>, class: &'f ClassReport, method: &'f MethodReport) -> Self {
        Self { class, method, finder: ducat_witness::PathFinder::new(flow, method.line) }
    }

    /// Without `sequences`, the path of a pair that class scope follows starts at its use.
    pub fn path(&mut self, report: &PairReport, sequences: Option<&mut SequenceFinder>) -> DefUsePath {
        let definition = &self.class.definitions[report.definition];
        let pair = Pair { definition, read: report.read, turn: report.turn };
        if self.class.origin_of(report.definition).is_none() {
            return self.finder.path(pair);
        }
        let path = sequences.and_then(|sequences| sequences.path_to_use((self.class, self.method), report));
        let mut path = path.unwrap_or_default();
        path.steps.extend(self.finder.use_steps(pair));
        path
    }

    /// The step that takes a branch of the report.
    pub fn turn(&self, turn: Turn) -> Option<Step> {
        self.finder.branch_step(turn)
    }
}

pub struct PairPath<'r> {
    pub method: &'r MethodReport,
    pub pair: &'r PairReport,
    pub path: DefUsePath,
}

/// The paths of the pairs that `wanted` picks, method by method and definition by definition. `bytes` is the class
/// file that `class` was made from. Only class scope needs `outlined`.
pub fn find_paths<'r>(
    outlined: Option<&OutlinedReport>,
    bytes: &[u8],
    class: &'r ClassReport,
    wanted: impl Fn(&PairReport) -> bool,
) -> Vec<PairPath<'r>> {
    let mut sequences = outlined.map(SequenceFinder::new);
    let Some(parsed) = class.parse(bytes) else { return Vec::new() };
    let mut found = Vec::new();
    for method in class.methods.iter().filter(|method| method.pairs.iter().any(&wanted)) {
        let Some(flow) = flow_of(&parsed, method) else { continue };
        let mut finder = PathFinder::new(&flow, class, method);
        for pair in by_definition(method).into_iter().filter(|pair| wanted(pair)) {
            found.push(PairPath { method, pair, path: finder.path(pair, sequences.as_mut()) });
        }
    }
    found
}

pub(crate) fn flow_of<'a>(class: &'a Class<'a>, method: &MethodReport) -> Option<Flow<'a>> {
    Flow::of(class, class.file.methods.get(method.index)?).ok()
}

/// The pairs of a method in the order in which a [`PathFinder`] searches from each definition only once.
pub(crate) fn by_definition(method: &MethodReport) -> Vec<&PairReport> {
    let mut pairs: Vec<_> = method.pairs.iter().collect();
    pairs.sort_by_key(|pair| pair.definition);
    pairs
}
