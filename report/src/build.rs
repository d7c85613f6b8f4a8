//! Builds the model: analyses each stored class and holds its requirements against the evidence.

use std::collections::BTreeMap;
use std::path::Path;

use ducat_analysis::inlining::Credits;
use ducat_analysis::requirements::{EnumSizes, MethodRequirements, Route};
use ducat_analysis::{Class, Depth, Requirements};
use ducat_classfile::{access, display};
use ducat_collector::{ClassCoverage, ClassFile, Coverage, Note};
use ducat_instrumenter::ClassId;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::evidence::Evidence;
use crate::kotlin::Neighbours;
use crate::{
    ClassReport, Count, Criterion, LineReport, MethodReport, PUseRule, PairReport, Report, Skipped, Status,
    TestSet, Totals,
};

/// Gives the path of a source file from its class file's path and its place in its package.
pub type FindSource<'s> = &'s (dyn Fn(&str, &str) -> Option<String> + Sync);

pub struct Options<'o> {
    /// Chooses classes by their dotted names.
    pub shows: &'o (dyn Fn(&str) -> bool + Sync),
    pub find_source: FindSource<'o>,
    /// What the paths of classes and sources start from.
    pub folder: &'o Path,
    pub p_use: PUseRule,
}

impl Report {
    pub fn of(coverage: &Coverage, options: &Options) -> Self {
        let stored: Vec<_> =
            coverage.classes.values().filter_map(|it| Some((it.file.as_ref()?, it))).collect();
        let enums: FxHashMap<_, _> =
            stored.par_iter().filter_map(|(file, _)| enum_size(&file.bytes)).collect();
        let enum_sizes = |name: &[u8]| enums.get(name).copied();
        let neighbours = Neighbours::of(&stored);
        let results: Vec<_> = stored
            .par_iter()
            .filter(|(file, _)| file.inlined_from.is_empty() && (options.shows)(&file.name))
            .map(|(file, known)| class_report(file, known, &enum_sizes, &neighbours, options))
            .collect();
        let mut report = Self { complete: coverage.is_complete(), ..Self::default() };
        for result in results {
            match result {
                Ok(class) if class.methods.is_empty() => {}
                Ok(class) => report.classes.push(class),
                Err(skipped) => report.skipped.push(skipped),
            }
        }
        report.classes.sort_by(|one, other| (&one.name, &one.origin).cmp(&(&other.name, &other.origin)));
        report.skipped.sort_by(|one, other| one.origin.cmp(&other.origin));
        report.make_ids_unique();
        report.totals = Totals::sum(report.classes.iter().map(|class| class.totals));
        report.totals[Criterion::Line] = report.distinct_lines();
        report.warnings = report.warnings(coverage);
        report
    }

    /// Among 100,000 pairs, two are likely to have the same 32-bit hash.
    fn make_ids_unique(&mut self) {
        let mut taken = FxHashSet::default();
        for pair in self.classes.iter_mut().flat_map(|class| &mut class.methods).flat_map(|it| &mut it.pairs)
        {
            while !taken.insert(pair.id) {
                pair.id = pair.id.wrapping_add(1);
            }
        }
    }

    /// A line that several classes of a source file share counts once.
    fn distinct_lines(&self) -> Count {
        let mut files = FxHashMap::<_, Vec<_>>::default();
        for class in &self.classes {
            files.entry(class.source.as_ref().unwrap_or(&class.name)).or_default().extend(&class.methods);
        }
        let mut count = Count::default();
        files.into_values().for_each(|methods| count += lines_of(methods));
        count
    }

    fn warnings(&self, coverage: &Coverage) -> Vec<String> {
        let notes = coverage.notes.iter().filter(|note| !matches!(note, Note::LoadedElsewhere { .. }));
        let mut warnings: Vec<_> = notes.map(Note::to_string).collect();
        let mut about = |names: Vec<&str>, problem: &str| match names.as_slice() {
            [] => {}
            [only] => warnings.push(format!("{only} {problem}")),
            [first, rest @ ..] => warnings.push(format!("{first} (and {} more) {problem}", rest.len())),
        };
        let classes = |test: fn(&ClassReport) -> bool| {
            self.classes.iter().filter(|it| test(it)).map(|it| it.name.as_str()).collect()
        };
        about(
            classes(|class| class.methods.iter().any(|method| method.lacks_names)),
            "has no variable names, so slots stand for them, as in local2. Compile with -g.",
        );
        about(
            classes(|class| class.mismatch),
            "ran with other bytes than its class file has. It is reported as it ran.",
        );
        about(
            classes(|class| class.methods.iter().any(|method| !method.boxed.is_empty())),
            "has a variable that a closure shares. Such variables are not measured.",
        );
        about(
            classes(|class| class.methods.iter().any(|method| method.approximated)),
            "has an inline function whose tests the compiler folded away at a call. Some may show as missed although they ran.",
        );
        for skipped in &self.skipped {
            warnings
                .push(format!("{} is not measured: {}. Compile it again.", skipped.origin, skipped.reason));
        }
        warnings
    }
}

fn enum_size(bytes: &[u8]) -> Option<(&[u8], usize)> {
    let class =
        ducat_classfile::ClassFile::parse(bytes).ok().filter(|it| it.super_name == b"java/lang/Enum")?;
    Some((class.name, class.fields.iter().filter(|field| field.is(access::ENUM)).count()))
}

fn class_report(
    file: &ClassFile,
    known: &ClassCoverage,
    enum_sizes: EnumSizes,
    neighbours: &Neighbours,
    options: &Options,
) -> Result<ClassReport, Skipped> {
    let class = Class::parse(&file.bytes)
        .map_err(|error| Skipped { origin: file.origin.clone(), reason: error.to_string() })?;
    let mut requirements = Requirements::of(&class, enum_sizes);
    requirements.rule_out_nulls(&class, |callee| neighbours.is_never_null(callee));
    let (Requirements { methods, definitions }, credits) = (requirements, neighbours.credits(&class));
    let mut methods: Vec<_> =
        methods.into_iter().filter_map(|it| method_report(it, file, known, &credits)).collect();

    let mut pairs_of = vec![Vec::new(); definitions.len()];
    methods
        .iter()
        .flat_map(|(_, method)| &method.pairs)
        .for_each(|pair| pairs_of[pair.definition].push(pair));
    let mut of_definitions = FxHashMap::<usize, Totals>::default();
    for (definition, mut pairs) in definitions.iter().zip(pairs_of).filter(|(_, pairs)| !pairs.is_empty()) {
        of_definitions.entry(definition.method).or_default().add_definition(&mut pairs, options.p_use);
    }
    for (index, method) in &mut methods {
        method.totals = Totals::sum([method.totals].into_iter().chain(of_definitions.remove(index)));
    }
    let methods: Vec<_> = methods.into_iter().map(|(_, method)| method).collect();
    let mut totals = Totals::sum(methods.iter().map(|method| method.totals));
    totals[Criterion::Line] = lines_of(&methods);

    let in_package = class.source_file().map(|source| match display(class.file.name).rsplit_once('/') {
        Some((package, _)) => format!("{package}/{}", display(source)),
        None => display(source).into(),
    });
    let found = in_package.as_ref().and_then(|place| (options.find_source)(&file.origin, place));
    Ok(ClassReport {
        name: file.name.clone(),
        source_file: found.as_ref().map(|path| options.folder.join(path)),
        source: found.or(in_package),
        id: ClassId::of(&file.bytes),
        module: module_of(&file.origin).into(),
        origin: file.origin.clone(),
        loaded: known.methods.is_some() || known.refusal.is_some(),
        mismatch: file.mismatch,
        methods,
        definitions,
        totals,
    })
}

fn module_of(origin: &str) -> &str {
    let output = ["/target/", "/build/"].iter().filter_map(|folder| origin.find(folder)).min();
    let is_top = ["target/", "build/"].iter().any(|folder| origin.starts_with(folder));
    &origin[..output.filter(|_| !is_top).unwrap_or(0)]
}

/// With its position in the class file. `None` for a method that the release that measured it left out.
fn method_report(
    required: MethodRequirements,
    file: &ClassFile,
    known: &ClassCoverage,
    credits: &Credits,
) -> Option<(usize, MethodReport)> {
    let depth = match (&known.methods, &known.refusal) {
        (_, Some(reason)) => Depth::Nothing(reason.clone()),
        (Some(methods), _) => required.depth.max(methods.get(&(required.index as u16))?.depth.clone()),
        (None, None) => required.depth,
    };
    let evidence = Evidence { methods: known.methods.as_ref(), credits };
    let mut method = MethodReport {
        index: required.index,
        name: required.name,
        descriptor: required.descriptor,
        line: required.line,
        depth,
        lacks_names: required.lacks_names,
        boxed: required.boxed,
        approximated: credits.approximated.contains(&required.index),
        pairs: Vec::new(),
        unused: required.unused,
        lines: BTreeMap::new(),
        branches: Vec::new(),
        totals: Totals::default(),
    };
    if method.depth == Depth::Pairs {
        method.pairs.extend(required.pairs.iter().filter_map(|pair| {
            Some(PairReport {
                id: xxh3_64_with_seed(file.name.as_bytes(), pair.fingerprint) as u32,
                definition: pair.definition,
                read: pair.read,
                read_number: pair.read_number,
                turn: pair.turn,
                route: pair.route,
                status: Status::of(evidence.judge(&pair.proofs, pair.route)?),
                tests: TestSet::default(),
            })
        }));
        method.pairs.iter().for_each(|pair| method.totals.add_pair(pair));
    }
    if !matches!(method.depth, Depth::Nothing(_)) {
        let judge = |proofs: &Vec<_>| evidence.judge(proofs, Route::Normal);
        method.lines.extend(required.lines.iter().filter_map(|line| {
            let ran = judge(&line.proofs)? || credits.has_line(required.index, line.number);
            Some((line.number, LineReport { status: Status::of(ran), tests: TestSet::default() }))
        }));
        let branches = required
            .branches
            .iter()
            .map(|it| Some((it.turn, Status::of(evidence.judge(&it.proofs, it.route)?))));
        method.branches.extend(branches.flatten());
        let branches = || method.branches.iter().map(|&(_, status)| status == Status::Covered);
        method.totals[Criterion::Line] = lines_of([&method]);
        method.totals[Criterion::Branch] = Count::of(branches());
        method.totals[Criterion::AllNodes] = Count::of(required.blocks.iter().filter_map(judge));
        method.totals[Criterion::AllEdges] =
            Count::of(branches().chain(required.plain_edges.iter().filter_map(judge)));
    }
    Some((required.index, method))
}

fn lines_of<'m>(methods: impl IntoIterator<Item = &'m MethodReport>) -> Count {
    let mut lines = FxHashMap::<u16, bool>::default();
    for (&number, line) in methods.into_iter().flat_map(|method| &method.lines) {
        *lines.entry(number).or_default() |= line.status == Status::Covered;
    }
    Count::of(lines.into_values())
}
