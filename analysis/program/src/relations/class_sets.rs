//! The answer of a class analysis: which of the project's methods can run, and what their variables can hold.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use crate::points_to::{MethodId, Origin, Program, Rapid, Shape, Solver, Touch, TypeId, Var};

pub(super) struct ClassSets {
    /// With the class of each, and its position there.
    pub methods: Vec<(TypeId, u16, MethodId)>,
    /// The types of the objects in the variables that make edges. `None` if any that is `open` may be there.
    variables: Option<FxHashMap<(MethodId, Var), Vec<TypeId>>>,
    /// The project's types that a variable holds if nothing more is known of it, by each of their supertypes.
    open: FxHashMap<TypeId, Vec<TypeId>>,
    /// The methods with reflection on a name that is not known.
    pub guessers: Vec<MethodId>,
}

impl ClassSets {
    pub fn by_hierarchy(program: &mut Program) -> Self {
        let methods = project_methods(program);
        // That finds the lambdas.
        methods.iter().for_each(|it| _ = program.body(it.2));
        let is_made =
            |shape, is_concrete| matches!((shape, is_concrete), (Shape::Class, true) | (Shape::Lambda(_), _));
        let made = program.types.iter().filter(|(_, it)| is_made(it.shape, it.is_concrete())).map(|it| it.0);
        Self { methods, variables: None, open: by_supertype(program, made), guessers: Vec::new() }
    }

    pub fn by_creation(program: &mut Program, rapid: &Rapid) -> Self {
        let mut methods = project_methods(program);
        methods.retain(|it| rapid.reached.contains(&it.2));
        let open = by_supertype(program, rapid.created.iter().copied());
        Self { methods, variables: None, open, guessers: Vec::new() }
    }

    pub fn by_flow(solver: &mut Solver) -> Self {
        let mut methods = project_methods(solver.program);
        let mut asked = BTreeSet::new();
        methods.retain(|it| solver.is_reached(it.2));
        for &(.., method) in &methods {
            let body = solver.program.body(method);
            asked.extend(body.parameters.iter().skip(1).flatten().map(|&parameter| (method, parameter)));
            asked.extend(body.touches.iter().filter_map(|(_, touch)| match *touch {
                Touch::Receiver { object, .. } => Some((method, object)),
                Touch::Reference { method, object, .. } => Some((method, object)),
                _ => None,
            }));
        }
        let variables = asked.into_iter().map(|it| (it, solver.types_in(it.0, it.1))).collect();
        let held = solver.held_types();
        let open = by_supertype(solver.program, held.into_iter());
        Self {
            methods,
            variables: Some(variables),
            open,
            guessers: solver.guessers.iter().copied().collect(),
        }
    }

    /// The project's classes whose objects a variable can hold. A lambda counts as the class that it is written in.
    pub fn classes_in(
        &self,
        program: &Program,
        variable: (MethodId, Var),
        declared: TypeId,
    ) -> BTreeSet<TypeId> {
        let types = &program.types;
        let open = |bound| self.open.get(&bound).map_or(&[][..], Vec::as_slice);
        let found: Vec<_> = match &self.variables {
            None => open(declared).into(),
            Some(variables) => {
                let expanded = variables[&variable].iter().flat_map(|object| match types[*object].shape {
                    Shape::Held(bound) => open(bound),
                    _ => std::slice::from_ref(object),
                });
                expanded.copied().collect()
            }
        };
        let class_of = |object: TypeId| match types[object].shape {
            Shape::Class => Some(object),
            Shape::Lambda(lambda) => Some(lambda.host),
            // A mock.
            Shape::Subtype(class) => Some(class).filter(|&it| types[it].is_concrete()),
            _ => None,
        };
        let is_own = |it: &TypeId| types[*it].origin == Origin::Project && types.fits(*it, declared);
        found.into_iter().filter(is_own).filter_map(class_of).collect()
    }
}

fn project_methods(program: &mut Program) -> Vec<(TypeId, u16, MethodId)> {
    let classes = program.types.project_subtypes(TypeId::OBJECT).iter();
    let declarations = classes.flat_map(|&class| program.declarations(class));
    let with_code: Vec<_> =
        declarations.filter(|it| it.1.attribute("Code").is_some()).map(|it| it.0).collect();
    with_code.into_iter().map(|it| (it.class, it.index, program.code(it))).collect()
}

fn by_supertype(program: &Program, types: impl Iterator<Item = TypeId>) -> FxHashMap<TypeId, Vec<TypeId>> {
    let mut subtypes = BTreeMap::<_, BTreeSet<_>>::new();
    for object in types.filter(|&it| program.types[it].origin == Origin::Project) {
        for &supertype in program.types[object].supertypes.iter().chain([&TypeId::OBJECT]) {
            subtypes.entry(supertype).or_default().insert(object);
        }
    }
    subtypes.into_iter().map(|(supertype, types)| (supertype, Vec::from_iter(types))).collect()
}
