//! Builds a diagram with the class analysis that was asked for, and says what that had to assume.

use std::{panic, thread};

use ducat_project::Selection;

use super::class_sets::ClassSets;
use super::diagram::{Analysis, Diagram};
use super::edges::edges_among;
use super::written::WrittenClass;
use crate::budget::{Budget, Limit, Meter};
use crate::class_path::ClassPath;
use crate::points_to::{Arenas, Callbacks, EntryPoints, MethodId, Precision, Program, Solver};
use crate::{AnalysisError, assumptions};

pub struct Request<'r> {
    pub analysis: Analysis,
    /// Globs of the classes that are entry points. With none, all that can be.
    pub main: &'r [String],
    pub budget: Budget,
    /// The classes to show. The others are analysed all the same.
    pub shown: &'r Selection,
}

impl Diagram {
    /// The diagram of the class path's own classes.
    pub fn of(class_path: &ClassPath, request: &Request) -> Result<Self, AnalysisError> {
        let mut meter = Meter::start(request.budget);
        let arenas = Arenas::default();
        let mut program = Program::new(class_path, &arenas);
        let entry_points = EntryPoints::find(&mut program, request.main)?;
        let modelled_libraries = program.types.models_jars;
        let mut diagram = Self { analysis: request.analysis, modelled_libraries, ..Self::default() };
        if entry_points.is_assumed && request.analysis != Analysis::Cha {
            diagram.warnings.push(assumptions::NO_ENTRY.into());
        }

        let types = &program.types;
        let files: Vec<_> = types
            .project_classes()
            .iter()
            .filter_map(|&class| Some((class, types[class].file?.bytes)))
            .collect();
        let read_classes =
            || files.iter().filter_map(|&(id, bytes)| WrittenClass::of(id, bytes)).collect::<Vec<_>>();
        let (sets, mut classes) = thread::scope(|threads| {
            let reader = threads.spawn(read_classes);
            let sets = diagram.run_analysis(&mut program, &entry_points.methods, &mut meter);
            (sets, reader.join().unwrap_or_else(|payload| panic::resume_unwind(payload)))
        });
        let sets = sets?;
        classes.retain(|class| request.shown.has(&class.name));
        classes.sort_by(|one, other| one.name.cmp(&other.name));

        diagram.edges = edges_among(&classes, &sets, &mut program, &meter)?;
        diagram.classes = classes.into_iter().map(|class| class.name).collect();
        diagram.warnings.extend(assumptions::unseen_code(&program, &sets.unresolved_reflection));
        Ok(diagram)
    }

    /// Runs the diagram's analysis, and notes where that fell short.
    fn run_analysis(
        &mut self,
        program: &mut Program,
        entry_points: &[MethodId],
        meter: &mut Meter,
    ) -> Result<ClassSets, Limit> {
        if matches!(self.analysis, Analysis::Cha | Analysis::Rta) {
            *meter = meter.for_last_resort();
        }
        let precision = match self.analysis {
            Analysis::Cha => return ClassSets::by_hierarchy(program, meter),
            Analysis::Rta => return ClassSets::by_rapid_type_analysis(program, entry_points, meter),
            Analysis::Andersen => Precision::Insensitive,
            Analysis::Object => Precision::Object,
        };
        let solver = Solver::run(program, entry_points, precision, Callbacks::Shared, meter)?;
        if let Some(limit) = solver.exceeded_limit {
            self.warnings.push(assumptions::over_budget(limit, "edges"));
            self.analysis = Analysis::Andersen;
        }
        self.crowded_methods = solver.saturated_method_count();
        ClassSets::by_points_to_analysis(solver, meter)
    }
}
