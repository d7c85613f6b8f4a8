//! Runs a class analysis, and says what it had to assume.

use ducat_project::Selection;

use super::class_sets::ClassSets;
use super::edges::{Written, edges};
use super::{Analysis, Budget, Diagram};
use crate::points_to::{Arenas, MethodId, Program, Rapid, Sensitivity, Solver, TypeId, roots};
use crate::{ClassPath, assumptions};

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
            diagram.warnings.push(assumptions::NO_ENTRY.into());
        }
        let sets = std::thread::scope(|threads| {
            let written = threads
                .spawn(|| files.iter().filter_map(|&(class, bytes)| Written::of(class, bytes)).collect());
            let sets = diagram.solve(&mut program, &roots.methods, request.budget);
            (sets, written.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        (diagram.classes, diagram.edges) = edges(&mut program, &sets.0, sets.1, request.shown);
        diagram.warnings.extend(assumptions::gaps(&program, &sets.0.guessers));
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
        self.warnings.push(assumptions::over_budget(&limit, "edges"));
        self.analysis = Analysis::Andersen;
        self.solve(program, roots, Budget::default())
    }
}
