//! The answer of a class analysis: which of the project's methods can run, and what their variables can hold.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::budget::{Limit, Meter};
use crate::points_to::{
    ClassDependence, Declaration, MethodId, Program, RapidTypeAnalysis, Shape, Solver, TypeId, Types, Var,
};

/// A method of the project that has code.
#[derive(Clone, Copy)]
pub(super) struct ProjectMethod {
    pub declaration: Declaration,
    pub id: MethodId,
}

pub(super) struct ClassSets {
    /// The methods that can run.
    pub methods: Vec<ProjectMethod>,
    /// The types of the objects in each variable that makes edges. `None` if the analysis tells no variables apart.
    variables: Option<FxHashMap<(MethodId, Var), Vec<TypeId>>>,
    /// For each declared type, the project's types that a variable can hold if nothing more is known of it.
    candidates: FxHashMap<TypeId, Vec<TypeId>>,
    /// The methods with reflection on a name that is not known.
    pub unresolved_reflection: BTreeSet<MethodId>,
}

impl ClassSets {
    /// Class hierarchy analysis: every method can run, and every concrete class can have objects.
    pub fn by_hierarchy(program: &mut Program, meter: &Meter) -> Result<Self, Limit> {
        let methods = project_methods(program);
        // The type of a lambda is made with the body that creates it.
        for method in &methods {
            meter.check()?;
            program.body(method.id);
        }
        let instantiable = program.types.iter().filter_map(|(id, found)| match found.shape {
            Shape::Class if found.is_concrete() => Some(id),
            Shape::Class if program.types.is_repository(id) => Some(id),
            Shape::Lambda(_) => Some(id),
            _ => None,
        });
        let candidates = by_supertype(&program.types, instantiable);
        Ok(Self { methods, variables: None, candidates, unresolved_reflection: BTreeSet::new() })
    }

    pub fn by_rapid_type_analysis(
        program: &mut Program,
        entry_points: &[MethodId],
        meter: &Meter,
    ) -> Result<Self, Limit> {
        let analysis = RapidTypeAnalysis::run(program, entry_points, meter)?;
        let mut methods = project_methods(program);
        methods.retain(|method| analysis.reached.contains(&method.id));
        let candidates = by_supertype(&program.types, analysis.created);
        Ok(Self { methods, variables: None, candidates, unresolved_reflection: BTreeSet::new() })
    }

    pub fn by_points_to_analysis(mut solver: Solver, meter: &Meter) -> Result<Self, Limit> {
        let mut methods = project_methods(solver.program);
        methods.retain(|method| solver.is_reached(method.id));
        let mut variables = FxHashMap::default();
        for &ProjectMethod { id, .. } in &methods {
            meter.check()?;
            let body = solver.program.body(id);
            let parameters = body.reference_parameters().map(|parameter| (id, parameter));
            let receivers = body.dependences.iter().filter_map(|&(_, dependence)| match dependence {
                ClassDependence::Receiver { object, .. } => Some((id, object)),
                ClassDependence::Reference { method, object, .. } => Some((method, object)),
                _ => None,
            });
            for (method, variable) in parameters.chain(receivers) {
                variables.entry((method, variable)).or_insert_with(|| solver.types_in(method, variable));
            }
        }
        let held = solver.held_types();
        let candidates = by_supertype(&solver.program.types, held);
        let unresolved_reflection = solver.unresolved_reflection;
        Ok(Self { methods, variables: Some(variables), candidates, unresolved_reflection })
    }

    /// The project's classes whose objects a variable can hold. A lambda counts as the class that it is written in.
    pub fn classes_in(
        &self,
        types: &Types,
        method: MethodId,
        variable: Var,
        declared: TypeId,
    ) -> BTreeSet<TypeId> {
        let mut objects = Vec::new();
        match &self.variables {
            None => objects.extend(self.candidates_for(declared)),
            Some(variables) => {
                for &object in &variables[&(method, variable)] {
                    match types[object].shape {
                        Shape::Held(bound) => objects.extend(self.candidates_for(bound)),
                        _ => objects.push(object),
                    }
                }
            }
        }
        objects.retain(|&object| types[object].is_project() && types.fits(object, declared));
        let classes = objects.into_iter().filter_map(|object| match types[object].shape {
            Shape::Class => Some(object),
            Shape::Lambda(lambda) => Some(lambda.host),
            // It is a mock, or a framework has made it.
            Shape::Subtype(class) if types[class].is_concrete() || types.is_repository(class) => Some(class),
            _ => None,
        });
        classes.collect()
    }

    fn candidates_for(&self, declared: TypeId) -> &[TypeId] {
        self.candidates.get(&declared).map_or(&[], Vec::as_slice)
    }
}

fn project_methods(program: &mut Program) -> Vec<ProjectMethod> {
    let mut methods = Vec::new();
    for class in program.types.project_classes().to_vec() {
        for (declaration, member) in program.declarations(class) {
            if member.attribute("Code").is_some() {
                methods.push(ProjectMethod { declaration, id: program.code(declaration) });
            }
        }
    }
    methods
}

/// Lists those of some types that are the project's under each of their supertypes.
fn by_supertype(types: &Types, objects: impl IntoIterator<Item = TypeId>) -> FxHashMap<TypeId, Vec<TypeId>> {
    let mut subtypes = FxHashMap::<_, Vec<_>>::default();
    for object in objects.into_iter().filter(|&object| types[object].is_project()) {
        // A class whose superclass is missing does not list `Object`.
        for &supertype in types[object].supertypes.iter().chain([&TypeId::OBJECT]) {
            let listed = subtypes.entry(supertype).or_default();
            if listed.last() != Some(&object) {
                listed.push(object);
            }
        }
    }
    subtypes
}
