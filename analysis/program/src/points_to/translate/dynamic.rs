//! `invokedynamic`: lambdas, string concatenation and the methods of records.

use ducat_classfile::{Bootstrap, Constant, Label, MemberRef, handle};

use super::Translator;
use crate::points_to::body::{Touch, Var};
use crate::points_to::models::{ObjectMethod, REFERENCE_RECEIVER};
use crate::points_to::program::{Field, MethodKind};
use crate::points_to::types::{Lambda, Origin, Shape};

impl<'a> Translator<'_, '_, 'a> {
    pub(super) fn call_dynamic(&mut self, at: Label, constant: u16) -> ducat_classfile::Result<()> {
        let file = self.file;
        let site = self.file.pool.member(constant)?;
        let bootstraps = self.bootstraps.get_or_insert_with(|| file.bootstraps());
        let Some(bootstrap) = file.bootstrap_at(bootstraps, constant).cloned() else { return Ok(()) };
        let arguments = self.arguments(at, site.descriptor, false);
        let result = self.out.program.prototype(site.descriptor).result.map(|it| self.result(at, it));
        self.choose_route(at);
        match bootstrap.factory(file).unwrap_or_default() {
            b"java/lang/invoke/LambdaMetafactory" => {
                self.create_lambda(at, constant, &bootstrap, &arguments[1..], result);
            }
            b"java/lang/invoke/StringConcatFactory" => {
                for &part in arguments.iter().flatten() {
                    ObjectMethod::ToString.send(self.out, part, None);
                }
                if let Some(result) = result {
                    self.out.create_string(result);
                }
            }
            b"java/lang/runtime/ObjectMethods" => {
                self.record_method(site, &bootstrap, &arguments[1..], result)
            }
            b"java/lang/runtime/SwitchBootstraps" => {}
            _ => {
                let unseen = MethodKind::Unseen { descriptor: site.descriptor, has_receiver: false };
                self.out.call(unseen, &arguments, result);
            }
        }
        Ok(())
    }

    fn create_lambda(
        &mut self,
        at: Label,
        constant: u16,
        bootstrap: &Bootstrap,
        captured: &[Option<Var>],
        result: Option<Var>,
    ) -> Option<()> {
        let pool = &self.file.pool;
        let result = result?;
        let (handle_kind, target) = bootstrap.lambda(self.file)?;
        let name = pool.member(constant).ok()?.name;
        let Constant::MethodType(descriptor) = pool.get(bootstrap.arguments[0]) else { return None };
        let host = self.class;
        let descriptor = pool.utf8(descriptor).ok()?;
        let count = captured.len() as u8;
        let lambda = Lambda { host, constant, name, descriptor, captured: count, handle_kind, target };

        // `altMetafactory` has flags and further interfaces after the three arguments that all lambdas have.
        let types = &mut self.out.program.types;
        let markers = bootstrap.arguments.iter().filter_map(|&it| pool.class_name(it).ok());
        let markers = markers.chain((bootstrap.arguments.len() > 3).then_some(&b"java/io/Serializable"[..]));
        let interface = self.out.body.declared_type(result)?;
        let bounds: Vec<_> = [interface].into_iter().chain(markers.map(|it| types.named(it))).collect();
        let origin = if types[host].origin == Origin::Project { Origin::Project } else { Origin::Library };
        let class = types.made_up(Shape::Lambda(lambda), origin, &bounds);
        self.out.create_in(class, result);
        self.touch(at, Touch::Implementation(interface));
        for (position, value) in (0..=u8::MAX).zip(captured) {
            for &value in value.iter() {
                self.out.store(result, Field::Captured(position), value);
            }
        }

        let declared = self.out.program.types.of_constant(target.owner)?;
        if handle_kind == handle::CONSTRUCTOR {
            self.touch(at, Touch::Creation(declared));
            return Some(());
        }
        let home = self.out.program.resolve(declared, target.name, target.descriptor);
        self.touch(at, Touch::Static(home.map_or(declared, |it| it.class)));
        let is_on_this =
            captured.first().is_some_and(|it| it.is_some() && *it == self.out.body.parameters[0]);
        if matches!(handle_kind, handle::VIRTUAL | handle::INTERFACE) && !is_on_this {
            let method = self.out.program.methods.id(MethodKind::Lambda(class));
            self.touch(at, Touch::Reference { method, object: REFERENCE_RECEIVER, declared });
        }
        Some(())
    }

    /// A record's `toString`, `hashCode` and `equals` call the same on each component.
    fn record_method(
        &mut self,
        site: MemberRef,
        bootstrap: &Bootstrap,
        records: &[Option<Var>],
        result: Option<Var>,
    ) {
        let (Some(method), Some(&Some(this))) = (ObjectMethod::named(site.name), records.first()) else {
            return;
        };
        let other = records.get(1).copied().flatten().map(|other| self.out.cast(other, self.class));
        let components = bootstrap.arguments.iter().filter_map(|&it| self.file.handle(it));
        for (_, component) in components.collect::<Vec<_>>() {
            let Some(declared) = self.out.program.types.of_descriptor(component.descriptor) else { continue };
            let field = Field::Declared(self.class, component.name);
            let object = self.out.typed(declared);
            self.out.load_into(this, field, object);
            let others = other.map(|other| self.out.load(other, field));
            method.send(self.out, object, others);
        }
        if let Some(result) = result {
            self.out.create_string(result);
        }
    }
}
