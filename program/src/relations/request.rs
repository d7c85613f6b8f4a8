//! Runs a class analysis, and says what it had to assume.

use ducat_classfile::dotted;
use ducat_project::Selection;

use super::class_sets::ClassSets;
use super::edges::{Written, edges};
use super::{Analysis, Budget, Diagram};
use crate::ClassPath;
use crate::points_to::{Arenas, MethodId, Program, Rapid, Sensitivity, Solver, TypeId, roots};

const NAMED_IN_WARNINGS: usize = 3;

pub struct Request<'r> {
    pub analysis: Analysis,
    /// Globs of the classes that are entry points. With none, all that can be.
    pub main: &'r [String],
    pub budget: Budget,
    /// The classes to show. The others are analysed all the same.
    pub shown: &'r Selection,
}

/// A glob for entry points that matches no class.
#[derive(Debug)]
pub struct UnknownEntry(pub String);

impl Diagram {
    /// That of the class path's own classes.
    pub fn of(class_path: &ClassPath, request: &Request) -> Result<Self, UnknownEntry> {
        let arenas = Arenas::default();
        let mut program = Program::new(class_path, &arenas);
        let roots = roots(&mut program, request.main).map_err(UnknownEntry)?;
        let classes = program.types.project_subtypes(TypeId::OBJECT).iter();
        let files: Vec<_> =
            classes.filter_map(|&class| Some((class, program.types[class].file?.bytes))).collect();
        let mut diagram = Self { analysis: request.analysis, ..Self::default() };
        if roots.is_assumed && request.analysis != Analysis::Cha {
            diagram.warnings.push(
                "the project has no entry point: no main method, no test and no public class. Every method is taken \
                 for one. Name the real ones with --main."
                    .into(),
            );
        }
        let sets = std::thread::scope(|threads| {
            let written = threads
                .spawn(|| files.iter().filter_map(|&(class, bytes)| Written::of(class, bytes)).collect());
            let sets = diagram.solve(&mut program, &roots.methods, request.budget);
            (sets, written.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        (diagram.classes, diagram.edges) = edges(&mut program, &sets.0, sets.1, request.shown);
        diagram.warn_of_gaps(&program, &sets.0.guessers);
        Ok(diagram)
    }

    fn solve(&mut self, program: &mut Program, roots: &[MethodId], budget: Budget) -> ClassSets {
        let (sensitivity, budget) = match self.analysis {
            Analysis::Cha => return ClassSets::by_hierarchy(program),
            Analysis::Rta => {
                let rapid = Rapid::solve(program, roots);
                return ClassSets::by_creation(program, &rapid);
            }
            Analysis::Andersen => (Sensitivity::None, None),
            Analysis::Object => (Sensitivity::Object, Some(budget)),
        };
        let mut solver = Solver::new(program, sensitivity);
        let Err(limit) = solver.solve(roots, budget) else {
            self.crowded_methods = solver.crowded_methods();
            return ClassSets::by_flow(&mut solver);
        };
        drop(solver);
        self.warnings.push(format!(
            "the object analysis passed its budget of {limit}, so this is the result of andersen, which may have more \
             edges. Raise --budget-seconds or --budget-megabytes, or name fewer entry points with --main."
        ));
        self.analysis = Analysis::Andersen;
        self.solve(program, roots, Budget::default())
    }

    fn warn_of_gaps(&mut self, program: &Program, guessers: &[MethodId]) {
        let missing = listed(program.missing.iter().map(|&class| dotted(program.types[class].name)));
        self.warnings.extend(missing.map(|classes| {
            format!(
                "not on the class path: {classes}. Such a class is assumed to keep all that it is given, to call any \
                 public method of that, and to return any of it. Add its jar with --class-path."
            )
        }));
        let guessers = listed(guessers.iter().filter_map(|&method| program.describe(method)));
        self.warnings.extend(guessers.map(|methods| {
            format!(
                "reflection on a name that is no constant, in {methods}. It is assumed to create any class that fits \
                 the cast after it, and to call only public methods."
            )
        }));
        let unreadable = listed(program.unreadable.iter().filter_map(|&method| program.describe(method)));
        self.warnings.extend(
            unreadable.map(|methods| format!("damaged code, which is assumed to do nothing: {methods}.")),
        );
    }
}

fn listed(names: impl Iterator<Item = String>) -> Option<String> {
    let names = Vec::from_iter(std::collections::BTreeSet::from_iter(names));
    let (first, rest) = names.split_at(names.len().min(NAMED_IN_WARNINGS));
    let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
    (!first.is_empty()).then(|| first.join(", ") + &more)
}
