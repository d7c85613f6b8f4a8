//! Runs the points-to analysis, and gathers what is known before any escape graph is built.

use super::call_graph::{CallGraph, Procedure, ProcedureId};
use super::component::{Component, ComponentMethod, LineTable};
use crate::budget::{Limit, Meter};
use crate::points_to::{
    AllocationSite, Arenas, Callbacks, EntryPoints, MethodKind, Precision, Program, Solver,
};
use crate::relations::{Analysis, Request};
use crate::{AnalysisError, ClassPath, assumptions};

/// No later step changes any of this.
pub(super) struct Inputs<'i, 'a> {
    pub solver: &'i Solver<'i, 'a>,
    pub component: Component,
    pub calls: CallGraph<'a>,
    /// The allocation sites of the objects that the callers of a library can hold.
    pub held: Vec<AllocationSite>,
    /// What the points-to analysis had to assume.
    pub warnings: Vec<String>,
    pub meter: Meter,
}

impl<'a> Inputs<'_, 'a> {
    pub fn program(&self) -> &Program<'a> {
        self.solver.program
    }

    /// `None` for a procedure that does not show in chains.
    pub fn line_table(&self, procedure: &Procedure) -> Option<LineTable> {
        self.component.line_table(self.program(), procedure.kind)
    }

    /// The methods of the component that an entry point reaches.
    pub fn reached_methods(&self) -> Vec<(ComponentMethod, ProcedureId)> {
        let mut reached = Vec::new();
        for (class, &class_type) in (0..).zip(&self.component.types) {
            for (declaration, _) in self.program().declarations(class_type) {
                if let Some(method) = self.program().methods.find(&MethodKind::Code(declaration))
                    && let Some(procedure) = self.calls.procedure_of(method)
                {
                    reached.push((ComponentMethod { class, position: declaration.index }, procedure));
                }
            }
        }
        reached
    }
}

/// Calls `work` with the inputs, which borrow from this function's arenas. The request's `shown` classes are the
/// component.
pub(super) fn with_inputs<T>(
    class_path: &ClassPath,
    request: &Request,
    work: impl FnOnce(&Inputs) -> Result<T, Limit>,
) -> Result<T, AnalysisError> {
    let mut meter = Meter::start(request.budget);
    let arenas = Arenas::default();
    let mut program = Program::new(class_path, &arenas);
    let entries = EntryPoints::find(&mut program, request.main)?;
    let component = Component::of(&mut program, request.shown);
    let mut warnings = Vec::new();
    if entries.is_assumed {
        warnings.push(assumptions::NO_ENTRY.to_owned());
    }
    if matches!(request.analysis, Analysis::Cha | Analysis::Rta) {
        let asked = request.analysis.name();
        warnings.push(format!("context scope needs to know objects, so it uses andersen and not {asked}."));
    }

    let precision = match request.analysis {
        Analysis::Object => Precision::Object,
        _ => Precision::Insensitive,
    };
    let mut solver = Solver::run(&mut program, &entries.methods, precision, Callbacks::Apart, &mut meter)?;
    if let Some(limit) = solver.exceeded_limit {
        warnings.push(assumptions::over_budget(limit, "tuples"));
    }
    warnings.extend(assumptions::unseen_code(solver.program, &solver.unresolved_reflection));

    let calls = CallGraph::of(&mut solver);
    let held = solver.held_allocation_sites().into_iter().collect();
    Ok(work(&Inputs { solver: &solver, component, calls, held, warnings, meter })?)
}
