//! Builds the model: analyses each stored class and holds its requirements against the evidence.

use std::collections::BTreeMap;
use std::path::Path;

use ducat_analysis::inlining::Credits;
use ducat_analysis::requirements::{EnumSizes, MethodRequirements, Proof, Proofs, Route};
use ducat_analysis::{Class, Depth, Exit, Fact, Requirements};
use ducat_classfile::{access, display};
use ducat_collector::{ClassCoverage, ClassFile, Coverage};
use ducat_instrumenter::ClassId;
use ducat_project::module_of;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::evidence::Evidence;
use crate::kotlin::Neighbours;
use crate::per_test::{Roster, Witnesses};
use crate::{
    ClassReport, LineReport, MethodReport, PUseRule, PairReport, Piece, Report, Skipped, Status, Totals,
    Unchanged,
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
        let roster = Roster::of(&coverage.tests);
        let results: Vec<_> = stored
            .par_iter()
            .filter(|(file, _)| file.inlined_from.is_empty() && (options.shows)(&file.name))
            .map(|(file, known)| class_report(file, known, &enum_sizes, &neighbours, &roster, options))
            .collect();
        let mut report = Self { complete: coverage.is_complete(), tests: roster.tests, ..Self::default() };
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
        report.recount();
        report.warnings = report.warnings(coverage);
        report.doubts = report.doubts(coverage);
        report
    }

    /// Among 100,000 pairs, two are likely to have the same 32-bit hash.
    fn make_ids_unique(&mut self) {
        let mut taken = FxHashSet::default();
        taken.reserve(self.methods().map(|(_, method)| method.pairs.len()).sum());
        for pair in self.classes.iter_mut().flat_map(|class| &mut class.methods).flat_map(|it| &mut it.pairs)
        {
            while !taken.insert(pair.id) {
                pair.id = pair.id.wrapping_add(1);
            }
        }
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
    roster: &Roster,
    options: &Options,
) -> Result<ClassReport, Skipped> {
    let class = Class::parse(&file.bytes)
        .map_err(|error| Skipped { origin: file.origin.clone(), reason: error.to_string() })?;
    let mut requirements = Requirements::of(&class, enum_sizes);
    requirements.rule_out_nulls(&class, |callee| neighbours.is_never_null(callee));
    let (Requirements { methods, definitions }, credits) = (requirements, neighbours.credits(&class));
    let id = ClassId::of(&file.bytes);
    let mut witnesses = roster.witnesses(id);
    let methods = methods
        .into_iter()
        .filter_map(|it| method_report(it, file, known, &credits, &mut witnesses))
        .collect();

    let in_package = class.source_file().map(|source| match display(class.file.name).rsplit_once('/') {
        Some((package, _)) => format!("{package}/{}", display(source)),
        None => display(source).into(),
    });
    let found = in_package.as_ref().and_then(|place| (options.find_source)(&file.origin, place));
    let mut report = ClassReport {
        name: file.name.clone(),
        source_file: found.as_ref().map(|path| options.folder.join(path)),
        source: found.or(in_package),
        id,
        module: module_of(&file.origin).into(),
        origin: file.origin.clone(),
        loaded: known.methods.is_some() || known.refusal.is_some(),
        mismatch: file.mismatch,
        methods,
        definitions,
        totals: Totals::default(),
    };
    report.methods.shrink_to_fit();
    report.definitions.shrink_to_fit();
    report.recount(options.p_use);
    Ok(report)
}

/// `None` for a method that the release that measured it left out.
fn method_report(
    required: MethodRequirements,
    file: &ClassFile,
    known: &ClassCoverage,
    credits: &Credits,
    witnesses: &mut Witnesses,
) -> Option<MethodReport> {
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
        blocks: Vec::new(),
        plain_edges: Vec::new(),
        ignored: false,
        unchanged: Unchanged::default(),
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
                tests: witnesses.of(&pair.proofs),
            })
        }));
    }
    if !matches!(method.depth, Depth::Nothing(_)) {
        let judge = |proofs: &Proofs| evidence.judge(proofs, Route::Normal);
        method.lines = BTreeMap::from_iter(required.lines.iter().filter_map(|line| {
            let ran = judge(&line.proofs)? || credits.has_line(required.index, line.number);
            Some((line.number, LineReport { status: Status::of(ran), tests: witnesses.of(&line.proofs) }))
        }));
        let branches = required
            .branches
            .iter()
            .map(|it| Some((it.turn, Status::of(evidence.judge(&it.proofs, it.route)?))));
        method.branches.extend(branches.flatten());
        let piece = |proofs: &Proofs| {
            let &Proof { method, fact } = proofs.first()?;
            let (Fact::Ran { first: offset, .. }
            | Fact::Left(Exit { from: offset, .. })
            | Fact::Reached { read: offset, .. }) = fact;
            Some(Piece { method: method as u16, offset, status: Status::of(judge(proofs)?) })
        };
        method.blocks.extend(required.blocks.iter().filter_map(piece));
        method.plain_edges.extend(required.plain_edges.iter().filter_map(piece));
    }
    // A large project has millions of these.
    method.pairs.shrink_to_fit();
    method.branches.shrink_to_fit();
    method.blocks.shrink_to_fit();
    method.plain_edges.shrink_to_fit();
    Some(method)
}
