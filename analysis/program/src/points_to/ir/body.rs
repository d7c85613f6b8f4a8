//! What a method does with references, in no order.

use smallvec::SmallVec;

use crate::points_to::dispatch::{Selector, SelectorId};
use crate::points_to::models::Query;
use crate::points_to::program::{Field, FieldId, MethodId, MethodKind, Program};
use crate::points_to::table::{Id, id};
use crate::points_to::types::TypeId;

id!(
    /// A variable of one body.
    Var
);

/// The objects that a variable takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Filter {
    Any,
    Is(TypeId),
    IsNot(TypeId),
    /// No handler needs to be told of the JDK's exceptions.
    Unmodelled,
    /// Anything but a stand-in for held objects.
    Real,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Callee {
    Direct(MethodId),
    /// It depends on each object in the first argument.
    Virtual(SelectorId),
}

/// By position, with the receiver first even where there is none. A primitive value has no variable.
pub(crate) type Arguments = SmallVec<[Option<Var>; 3]>;

#[derive(Debug)]
pub(crate) struct Call {
    pub callee: Callee,
    pub arguments: Arguments,
    pub result: Option<Var>,
    pub thrown: Var,
}

#[derive(Debug)]
pub(crate) enum Statement {
    New { class: TypeId, to: Var },
    Move { from: Var, to: Var },
    Load { base: Var, field: FieldId, to: Var },
    Store { base: Var, field: FieldId, from: Var },
    Get { global: FieldId, to: Var },
    Put { global: FieldId, from: Var },
    Call(Call),
}

/// How an instruction depends on classes.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Touch {
    Receiver {
        object: Var,
        declared: TypeId,
    },
    Static(TypeId),
    Creation(TypeId),
    /// A lambda has this interface.
    Implementation(TypeId),
    /// A method reference passes its first argument on as a receiver, in this variable of this method.
    Reference {
        method: MethodId,
        object: Var,
        declared: TypeId,
    },
}

/// A read or a write of an object's field, primitive or not.
#[derive(Debug, Clone, Copy)]
pub(crate) struct FieldAccess {
    pub at: u16,
    pub base: Var,
    pub field: FieldId,
    pub writes: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Body {
    pub variables: Vec<Filter>,
    pub parameters: Arguments,
    pub statements: Vec<Statement>,
    /// For each variable, the statements that act on its objects.
    pub uses: Vec<SmallVec<[u32; 2]>>,
    pub may_throw: bool,
    /// By the instruction's offset.
    pub touches: Vec<(u16, Touch)>,
    /// For each statement of translated code, its instruction's label.
    pub labels: Vec<u16>,
    /// Those of the project's fields, each with its label.
    pub accesses: Vec<FieldAccess>,
}

pub(in crate::points_to) struct Builder<'p, 'a> {
    pub program: &'p mut Program<'a>,
    pub body: Body,
    /// Where the exceptions of the next calls go.
    pub route: Var,
}

impl Var {
    pub const RESULT: Self = Self(0);
    pub const THROWN: Self = Self(1);
}

impl Body {
    pub fn declared_type(&self, variable: Var) -> Option<TypeId> {
        match self.variables[variable.position()] {
            Filter::Is(declared) => Some(declared),
            _ => None,
        }
    }
}

impl<'p, 'a> Builder<'p, 'a> {
    pub fn new(program: &'p mut Program<'a>) -> Self {
        let body = Body { variables: vec![Filter::Any, Filter::Unmodelled], ..Body::default() };
        Self { program, body, route: Var::THROWN }
    }

    pub fn finish(mut self) -> Body {
        self.body.uses.resize(self.body.variables.len(), SmallVec::new());
        for (number, statement) in (0..).zip(&self.body.statements) {
            self.body.may_throw |=
                matches!(statement, Statement::Call(_) | Statement::Move { to: Var::THROWN, .. });
            let base = match statement {
                Statement::Load { base, .. } | Statement::Store { base, .. } => Some(*base),
                Statement::Call(Call { callee: Callee::Virtual(_), arguments, .. }) => arguments[0],
                _ => None,
            };
            if let Some(base) = base {
                self.body.uses[base.position()].push(number);
            }
        }
        self.body
    }

    pub fn variable(&mut self, filter: Filter) -> Var {
        self.body.variables.push(filter);
        Var::at(self.body.variables.len() - 1)
    }

    pub fn any(&mut self) -> Var {
        self.variable(Filter::Any)
    }

    pub fn typed(&mut self, declared: TypeId) -> Var {
        self.variable(Filter::Is(declared))
    }

    pub fn named(&mut self, class: &str) -> TypeId {
        self.program.types.named(class.as_bytes())
    }

    /// Declares a receiver and the parameters of a descriptor.
    pub fn declare(&mut self, this: Option<TypeId>, descriptor: &[u8]) -> Arguments {
        let declared = [this].into_iter().chain(self.program.prototype(descriptor).parameters);
        self.body.parameters = declared.map(|declared| declared.map(|it| self.typed(it))).collect();
        self.body.parameters.clone()
    }

    /// Declares a receiver alone.
    pub fn this(&mut self) -> Var {
        let this = self.any();
        self.body.parameters = [Some(this)].into_iter().collect();
        this
    }

    pub fn add(&mut self, statement: Statement) {
        self.body.statements.push(statement);
    }

    pub fn create_in(&mut self, class: TypeId, to: Var) {
        self.add(Statement::New { class, to });
    }

    pub fn create(&mut self, class: TypeId) -> Var {
        let to = self.any();
        self.create_in(class, to);
        to
    }

    pub fn create_string(&mut self, to: Var) {
        let string = self.named("java/lang/String");
        self.create_in(string, to);
    }

    pub fn flow(&mut self, from: Var, to: Var) {
        self.add(Statement::Move { from, to });
    }

    pub fn cast(&mut self, from: Var, class: TypeId) -> Var {
        let to = self.typed(class);
        self.flow(from, to);
        to
    }

    pub fn load_into(&mut self, base: Var, field: Field<'a>, to: Var) {
        let field = self.program.fields.id(field);
        self.add(Statement::Load { base, field, to });
    }

    pub fn load(&mut self, base: Var, field: Field<'a>) -> Var {
        let to = self.any();
        self.load_into(base, field, to);
        to
    }

    pub fn store(&mut self, base: Var, field: Field<'a>, from: Var) {
        let field = self.program.fields.id(field);
        self.add(Statement::Store { base, field, from });
    }

    pub fn get(&mut self, global: Field<'a>, to: Var) {
        let global = self.program.fields.id(global);
        self.add(Statement::Get { global, to });
    }

    pub fn put(&mut self, global: Field<'a>, from: Var) {
        let global = self.program.fields.id(global);
        self.add(Statement::Put { global, from });
    }

    pub fn call(&mut self, kind: MethodKind<'a>, arguments: &[Option<Var>], result: Option<Var>) {
        let callee = Callee::Direct(self.program.methods.id(kind));
        self.add(Statement::Call(Call { callee, arguments: arguments.into(), result, thrown: self.route }));
    }

    pub fn send(&mut self, selector: Selector<'a>, arguments: &[Option<Var>], result: Option<Var>) {
        if let [Some(_), ..] = arguments {
            let callee = Callee::Virtual(self.program.selectors.id(selector));
            self.add(Statement::Call(Call {
                callee,
                arguments: arguments.into(),
                result,
                thrown: self.route,
            }));
        }
    }

    pub fn ask(&mut self, query: Query, arguments: &[Option<Var>], result: Option<Var>) {
        self.send(Selector::Query(query), arguments, result);
    }

    /// Hands objects to modelled code, which knows them as a class of its own and may call that class's methods.
    pub fn give(&mut self, objects: Var, class: TypeId) {
        self.send(Selector::Give(class), &[Some(objects)], None);
    }

    /// Runs a class's static initialiser, and those that go before it.
    pub fn initialise(&mut self, class: TypeId) {
        if self.program.types[class].is_analysed() {
            self.call(MethodKind::Initialiser(class), &[], None);
        }
    }
}
