//! `invokedynamic`: lambdas, string concatenation and the methods of records.

use ducat_classfile::{Bootstrap, Constant, Label, MemberRef, handle};

use super::translator::Translator;
use crate::points_to::ir::{
    ClassDependence, Field, Lambda, MethodKind, ObjectMethod, Provenance, Shape, TypeId, Var,
};
use crate::points_to::models::TARGET_RECEIVER;

/// `altMetafactory` has flags and further interfaces after the arguments that all lambdas have.
const METAFACTORY_ARGUMENTS: usize = 3;

impl<'a> Translator<'_, '_, 'a> {
    /// `call` has the name and the descriptor of the instruction's `constant`.
    pub fn call_dynamic(&mut self, at: Label, constant: u16, call: MemberRef<'a>) {
        let Some(bootstrap) = self.bootstrap(constant) else { return };
        let arguments = self.arguments(at, call.descriptor);
        let result = self.call_result(at, call.descriptor);
        let operands = &arguments[1..];
        self.route_exceptions(at);
        match bootstrap.factory(self.file).map_or(&b""[..], |factory| factory.as_bytes()) {
            b"java/lang/invoke/LambdaMetafactory" => {
                if let Some(result) = result
                    && let Some(lambda) = self.parse_lambda(constant, call.name, &bootstrap, operands.len())
                {
                    self.create_lambda(at, lambda, &bootstrap, operands, result);
                }
            }
            b"java/lang/invoke/StringConcatFactory" => {
                for &part in operands.iter().flatten() {
                    self.out.call_object_method(ObjectMethod::ToString, part, None);
                }
                if let Some(result) = result {
                    self.out.create_string(result);
                }
            }
            b"java/lang/runtime/ObjectMethods" => self.record_method(call.name, &bootstrap, operands, result),
            b"java/lang/runtime/SwitchBootstraps" => {}
            _ => {
                let unseen = MethodKind::Unseen { descriptor: call.descriptor, receiver: None };
                self.out.call(unseen, &arguments, result);
            }
        }
    }

    /// `None` if the bootstrap method's arguments are malformed.
    fn parse_lambda(
        &self,
        constant: u16,
        name: &'a [u8],
        bootstrap: &Bootstrap,
        captured: usize,
    ) -> Option<Lambda<'a>> {
        let (handle_kind, target) = bootstrap.lambda(self.file)?;
        let Constant::MethodType(descriptor) = self.file.pool.get(bootstrap.arguments[0]) else {
            return None;
        };
        let descriptor = self.file.pool.utf8(descriptor).ok()?;
        Some(Lambda {
            host: self.class,
            constant,
            name,
            descriptor,
            captured: captured as u8,
            handle_kind,
            target,
        })
    }

    fn create_lambda(
        &mut self,
        at: Label,
        lambda: Lambda<'a>,
        bootstrap: &Bootstrap,
        captured: &[Option<Var>],
        result: Var,
    ) {
        let Some(interface) = self.out.body.declared_type(result) else { return };
        let class = self.type_of_lambda(lambda, interface, bootstrap);
        self.out.create_into(class, result);
        for (position, &value) in (0..=u8::MAX).zip(captured) {
            if let Some(value) = value {
                self.out.store(result, Field::Captured(position), value);
            }
        }

        self.depend(at, ClassDependence::Implementation(interface));
        let Some(declared) = self.out.program.types.of_constant(lambda.target.owner) else { return };
        if lambda.handle_kind == handle::CONSTRUCTOR {
            self.depend(at, ClassDependence::Creation(declared));
            return;
        }
        let declarer = self.out.program.method_declarer(declared, lambda.target);
        self.depend(at, ClassDependence::Static(declarer));
        let is_on_this = matches!(captured, [first @ Some(_), ..] if *first == self.out.body.receiver());
        if matches!(lambda.handle_kind, handle::VIRTUAL | handle::INTERFACE) && !is_on_this {
            let method = self.out.program.methods.intern(MethodKind::Lambda(class));
            self.depend(at, ClassDependence::Reference { method, object: TARGET_RECEIVER, declared });
        }
    }

    fn type_of_lambda(&mut self, lambda: Lambda<'a>, interface: TypeId, bootstrap: &Bootstrap) -> TypeId {
        let types = &mut self.out.program.types;
        let mut interfaces = vec![interface];
        for &argument in &bootstrap.arguments {
            if let Ok(marker) = self.file.pool.class_name(argument) {
                interfaces.push(types.named(marker));
            }
        }
        if bootstrap.arguments.len() > METAFACTORY_ARGUMENTS {
            interfaces.push(types.jdk("java/io/Serializable"));
        }
        let provenance =
            if types[lambda.host].is_project() { Provenance::Project } else { Provenance::Library };
        types.synthetic(Shape::Lambda(lambda), provenance, &interfaces)
    }

    /// A record's `toString`, `hashCode` and `equals` call the same method on each component.
    fn record_method(
        &mut self,
        name: &[u8],
        bootstrap: &Bootstrap,
        operands: &[Option<Var>],
        result: Option<Var>,
    ) {
        let Some(method) = ObjectMethod::named(name) else { return };
        let Some(&Some(this)) = operands.first() else { return };
        let other = operands.get(1).copied().flatten().map(|other| self.out.cast(other, self.class));
        for &argument in &bootstrap.arguments {
            let Some((_, component)) = self.file.handle(argument) else { continue };
            let Some(declared) = self.out.program.types.of_descriptor(component.descriptor) else { continue };
            let field = Field::Declared(self.class, component.name);
            let value = self.out.typed(declared);
            self.out.load_into(this, field, value);
            let other_value = other.map(|other| self.out.load(other, field));
            self.out.call_object_method(method, value, other_value);
        }
        if let Some(result) = result {
            self.out.create_string(result);
        }
    }
}
