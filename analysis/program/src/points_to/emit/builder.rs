//! A body under construction, with a method for each statement and for the short sequences that models share.

use index_vec::index_vec;
use smallvec::{SmallVec, smallvec};

use crate::points_to::ir::{
    Arguments, Body, Call, Callee, Field, Filter, Message, MethodKind, ObjectMethod, Query, Slot, Statement,
    TypeId, Var,
};
use crate::points_to::program::Program;

pub(crate) struct Builder<'p, 'a> {
    pub program: &'p mut Program<'a>,
    pub body: Body,
    /// The variable that receives the exceptions of the calls that are added next.
    pub thrown: Var,
}

impl<'p, 'a> Builder<'p, 'a> {
    pub fn new(program: &'p mut Program<'a>) -> Self {
        let mut builder = Self { program, body: Body::default(), thrown: Var::THROWN };
        let result = builder.any();
        let thrown = builder.variable(Filter::Unmodelled);
        debug_assert_eq!([result, thrown], [Var::RESULT, Var::THROWN]);
        builder
    }

    pub fn finish(self) -> Body {
        let mut body = self.body;
        body.dereferences = index_vec![SmallVec::new(); body.variables.len()];
        for (id, statement) in body.statements.iter_enumerated() {
            body.may_throw |=
                matches!(statement, Statement::Call(_) | Statement::Move { to: Var::THROWN, .. });
            if let Some(base) = statement.base() {
                body.dereferences[base].push(id);
            }
        }
        body
    }
}

/// Variables.
impl Builder<'_, '_> {
    pub fn variable(&mut self, filter: Filter) -> Var {
        self.body.variables.push(filter)
    }

    /// A new variable that takes any object.
    pub fn any(&mut self) -> Var {
        self.variable(Filter::Any)
    }

    /// A new variable that takes the objects of a type.
    pub fn typed(&mut self, declared: TypeId) -> Var {
        self.variable(Filter::Is(declared))
    }

    /// Gives the body a receiver, if there is one, and the parameters of a descriptor.
    pub fn declare_parameters(&mut self, receiver: Option<TypeId>, descriptor: &[u8]) -> Arguments {
        let types = [receiver].into_iter().chain(self.program.method_type(descriptor).parameters);
        self.body.parameters = types.map(|declared| Some(self.typed(declared?))).collect();
        self.body.parameters.clone()
    }

    /// Gives the body a receiver of any type, and no other parameter.
    pub fn declare_receiver(&mut self) -> Var {
        let this = self.any();
        self.body.parameters = smallvec![Some(this)];
        this
    }
}

/// Single statements. A method that returns a variable has made a new one for the result.
impl<'a> Builder<'_, 'a> {
    fn add(&mut self, statement: Statement) {
        self.body.statements.push(statement);
    }

    pub fn create_into(&mut self, class: TypeId, to: Var) {
        self.add(Statement::New { class, to });
    }

    pub fn create(&mut self, class: TypeId) -> Var {
        let to = self.any();
        self.create_into(class, to);
        to
    }

    pub fn create_string(&mut self, to: Var) {
        let string = self.program.types.jdk("java/lang/String");
        self.create_into(string, to);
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
        let field = self.program.fields.intern(field);
        self.add(Statement::Load { base, field, to });
    }

    pub fn load(&mut self, base: Var, field: Field<'a>) -> Var {
        let to = self.any();
        self.load_into(base, field, to);
        to
    }

    pub fn store(&mut self, base: Var, field: Field<'a>, from: Var) {
        let field = self.program.fields.intern(field);
        self.add(Statement::Store { base, field, from });
    }

    pub fn get(&mut self, global: Field<'a>, to: Var) {
        let global = self.program.fields.intern(global);
        self.add(Statement::Get { global, to });
    }

    pub fn put(&mut self, global: Field<'a>, from: Var) {
        let global = self.program.fields.intern(global);
        self.add(Statement::Put { global, from });
    }

    /// A direct call.
    pub fn call(&mut self, kind: MethodKind<'a>, arguments: &[Option<Var>], result: Option<Var>) {
        let callee = Callee::Direct(self.program.methods.intern(kind));
        self.add(Statement::Call(Call { callee, arguments: arguments.into(), result, thrown: self.thrown }));
    }

    /// A virtual call on the first argument, unless that can only be null.
    pub fn send(&mut self, message: Message<'a>, arguments: &[Option<Var>], result: Option<Var>) {
        let [Some(_), ..] = arguments else { return };
        let callee = Callee::Virtual(self.program.messages.intern(message));
        self.add(Statement::Call(Call { callee, arguments: arguments.into(), result, thrown: self.thrown }));
    }

    /// A reflective call on the first argument.
    pub fn ask(&mut self, query: Query, arguments: &[Option<Var>], result: Option<Var>) {
        self.send(Message::Query(query), arguments, result);
    }

    /// Runs a class's static initialiser, and those that go before it.
    pub fn initialise(&mut self, class: TypeId) {
        if self.program.types[class].is_analysed() {
            self.call(MethodKind::Initialiser(class), &[], None);
        }
    }
}

/// Objects that leave the analysed code, or come from outside it.
impl Builder<'_, '_> {
    /// Hands objects to modelled code, which knows them as `class` and may call that class's methods.
    pub fn give(&mut self, objects: Var, class: TypeId) {
        self.send(Message::Give(class), &[Some(objects)], None);
    }

    /// Lets modelled code give objects out again, wherever their type fits.
    pub fn keep(&mut self, objects: Var) {
        let kept = self.variable(Filter::Unmodelled);
        self.flow(objects, kept);
        self.put(Field::Kept, kept);
    }

    /// Hands objects to unseen code, which holds them and may do anything with them.
    pub fn escape(&mut self, objects: Var) {
        self.put(Field::Held, objects);
        self.call(MethodKind::Callers, &[], None);
    }

    /// The stand-in for the held objects of a type.
    pub fn held(&mut self, class: TypeId) -> Var {
        let held = self.program.types.held(class);
        self.create(held)
    }
}

/// What containers do with their contents.
impl Builder<'_, '_> {
    pub fn load_contents_into(&mut self, containers: Var, slots: &[Slot], to: Var) {
        for &slot in slots {
            self.load_into(containers, Field::Slot(slot), to);
        }
    }

    pub fn contents(&mut self, containers: Var, slots: &[Slot]) -> Var {
        let contents = self.any();
        self.load_contents_into(containers, slots, contents);
        contents
    }

    pub fn add_to(&mut self, containers: Var, slots: &[Slot], values: Var) {
        for &slot in slots {
            self.store(containers, Field::Slot(slot), values);
            self.store(containers, Field::Added(slot), values);
        }
    }

    /// `others` are the argument of `equals`.
    pub fn call_object_method(&mut self, method: ObjectMethod, objects: Var, others: Option<Var>) {
        self.send(method.message(), &[Some(objects), others], None);
    }

    /// Puts objects in their natural order, with `compareTo`.
    pub fn sort(&mut self, objects: Var) {
        let owner = self.program.types.jdk("java/lang/Comparable");
        let compare_to = Message::Method { owner, name: b"compareTo", descriptor: b"(Ljava/lang/Object;)I" };
        self.send(compare_to, &[Some(objects), Some(objects)], None);
    }

    /// Looks objects up among others, with `hashCode` and `equals`.
    pub fn look_up(&mut self, objects: Var, among: Var) {
        self.call_object_method(ObjectMethod::HashCode, objects, None);
        self.call_object_method(ObjectMethod::Equals, objects, Some(among));
    }
}
