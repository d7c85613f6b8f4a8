//! Reflection. Constant names, classes and members are objects, each of a type of its own, so that a reflective call
//! is a virtual call on them. What has an unknown name is a plain object of the JDK.

use ducat_classfile::opcode::{INVOKESTATIC, INVOKEVIRTUAL};
use ducat_classfile::{ClassFile, Constant, Member, MemberRef, access, display};

use crate::points_to::body::{Builder, Var};
use crate::points_to::program::{Field, MethodId, MethodKind, Program};
use crate::points_to::types::{Origin, Reflected, Shape, TypeId};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum MemberKind {
    Method,
    Field,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Query {
    /// Of any object.
    GetClass,
    /// Of a name.
    ForName,
    /// Of a name: the member of this class, if that is known.
    Named(Option<TypeId>, MemberKind),
    /// Of a class, with a name.
    Lookup(MemberKind),
    /// Of a class.
    Constructor,
    /// Of a class: the constants of an enum.
    Constants,
    /// Of a class: those, or else what a test library makes of it, such as a mock.
    Doubles,
    /// Of a class: what `ServiceLoader` finds.
    Providers,
    /// Of a class, or of a constructor with the arguments.
    NewInstance,
    /// Of what that made of an unknown class: the cast that follows says what it can be.
    Cast(TypeId),
    /// Of a method, with the receiver and the arguments.
    Invoke,
    /// Of a field, with the object and perhaps a new value.
    Access,
}

/// The subject of a query whose name or class is not known.
const UNKNOWN: TypeId = TypeId::OBJECT;

impl Query {
    /// The type that the answer depends on, if there is an answer.
    pub(in crate::points_to) fn subject(self, program: &Program, object: TypeId) -> Option<TypeId> {
        let found = &program.types[object];
        match (self, found.shape) {
            (Self::GetClass, Shape::Class) if found.is_analysed() => Some(object),
            (Self::GetClass, _) => Some(UNKNOWN),
            (Self::Cast(_), shape) => (shape == Shape::Reflected(Reflected::Instance)).then_some(UNKNOWN),
            (_, Shape::Reflected(_)) if self.is_asked_of(found.name) => Some(object),
            (_, Shape::Held(TypeId::OBJECT)) => Some(UNKNOWN),
            _ => self.is_asked_of(found.name).then_some(UNKNOWN),
        }
    }

    /// RTA puts every query to every type.
    fn is_asked_of(self, class: &[u8]) -> bool {
        match self {
            Self::ForName | Self::Named(..) => class == b"java/lang/String",
            Self::Invoke => class == b"java/lang/reflect/Method",
            Self::Access => class == b"java/lang/reflect/Field",
            Self::NewInstance if class == b"java/lang/reflect/Constructor" => true,
            _ => class == b"java/lang/Class",
        }
    }

    pub fn passes_objects_on(self) -> bool {
        matches!(self, Self::Lookup(_) | Self::NewInstance | Self::Invoke | Self::Access)
    }
}

/// Whether it stands for reflection on a name that is not known.
pub(crate) fn is_guess(program: &Program, method: MethodId) -> bool {
    matches!(
        program.methods[method],
        MethodKind::Reflection(UNKNOWN, Query::NewInstance | Query::Invoke | Query::Access)
    )
}

/// The type of a string constant. All are one object, but for those that may be names for reflection.
pub(crate) fn text_constant<'a>(program: &mut Program<'a>, user: &ClassFile, text: &'a [u8]) -> TypeId {
    let is_name =
        text.iter().all(|byte| byte.is_ascii_alphanumeric() || b"._$".contains(byte) || !byte.is_ascii());
    let mut names_class = || text.contains(&b'.') && program.types.hierarchy.class(&slashed(text)).is_some();
    let reflects = || {
        let is_lookup = |it: &[u8]| {
            matches!(
                it,
                b"forName"
                    | b"loadClass"
                    | b"getMethod"
                    | b"getDeclaredMethod"
                    | b"getField"
                    | b"getDeclaredField"
            )
        };
        user.pool.iter().any(|(_, it)| matches!(it, Constant::Utf8(name) if is_lookup(name)))
    };
    if is_name && !text.is_empty() && (reflects() || names_class()) {
        program.types.reflected(Reflected::Text(text))
    } else {
        program.types.named(b"java/lang/String")
    }
}

fn slashed(dotted: &[u8]) -> Vec<u8> {
    dotted.iter().map(|&byte| if byte == b'.' { b'/' } else { byte }).collect()
}

pub(super) fn write(out: &mut Builder, subject: TypeId, query: Query) {
    let first = out.any();
    let second = out.any();
    out.body.parameters = [None, Some(first), Some(second)].into();
    let known = match out.program.types[subject].shape {
        Shape::Reflected(reflected) => Some(reflected),
        _ => None,
    };
    let class = match known {
        Some(Reflected::Class(class) | Reflected::Constructor(class)) => Some(class),
        _ => None,
    };
    let answer = |out: &mut Builder<'_, '_>, plain| {
        let plain = out.named(plain);
        out.create_in(plain, Var::RESULT);
    };
    match (query, known, class) {
        (Query::GetClass, ..) if subject != UNKNOWN => reflect(out, Reflected::Class(subject)),
        (Query::ForName, Some(Reflected::Text(name)), _) => {
            let class = out.program.types.named(&slashed(name));
            if out.program.types[class].origin != Origin::Missing {
                out.initialise(class);
                reflect(out, Reflected::Class(class));
            }
        }
        (Query::GetClass | Query::ForName, ..) => answer(out, "java/lang/Class"),
        (Query::Lookup(kind), _, class) => {
            out.ask(Query::Named(class, kind), &[Some(first)], Some(Var::RESULT))
        }
        (Query::Named(class, MemberKind::Method), Some(Reflected::Text(name)), _) => {
            reflect(out, Reflected::Method(class, name));
        }
        (Query::Named(class, MemberKind::Field), Some(Reflected::Text(name)), _) => {
            reflect(out, Reflected::Field(class, name));
        }
        (Query::Named(_, MemberKind::Method), ..) => answer(out, "java/lang/reflect/Method"),
        (Query::Named(_, MemberKind::Field), ..) => answer(out, "java/lang/reflect/Field"),
        (Query::Constructor, _, Some(class)) => reflect(out, Reflected::Constructor(class)),
        (Query::Constructor, ..) => answer(out, "java/lang/reflect/Constructor"),
        (Query::Constants | Query::Doubles, _, Some(class)) if out.program.types[class].is(access::ENUM) => {
            out.constants(class, Var::RESULT);
        }
        (Query::Constants, _, Some(_)) => {}
        (Query::Doubles, _, Some(class)) => {
            let double = out.program.types.subtype_of(class);
            out.create_in(double, Var::RESULT);
        }
        (Query::Providers, _, Some(service)) => {
            for class in providers(out.program, service) {
                construct(out, class, None);
            }
        }
        (Query::NewInstance, _, Some(class)) => {
            let arguments =
                matches!(known, Some(Reflected::Constructor(_))).then(|| out.load(first, Field::Element));
            construct(out, class, arguments);
        }
        (Query::Cast(wanted), ..) => {
            let arguments = out.held(TypeId::OBJECT);
            let classes = out.program.types.project_subtypes(wanted).to_vec();
            for class in classes {
                construct(out, class, Some(arguments));
            }
        }
        (Query::Invoke, Some(Reflected::Method(class, name)), _) => invoke(out, class, name, first, second),
        (Query::Access, Some(Reflected::Field(class, name)), _) => access(out, class, name, first, second),
        (Query::Constants | Query::Doubles | Query::Providers, ..) => {
            let unknown = out.held(TypeId::OBJECT);
            out.flow(unknown, Var::RESULT);
        }
        (Query::NewInstance | Query::Invoke | Query::Access, ..) => {
            if query == Query::NewInstance {
                reflect(out, Reflected::Instance);
            }
            let descriptor = b"(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;";
            let unseen = MethodKind::Unseen { descriptor, has_receiver: false };
            out.call(unseen, &[None, Some(first), Some(second)], Some(Var::RESULT));
        }
    }
}

fn reflect<'a>(out: &mut Builder<'_, 'a>, reflected: Reflected<'a>) {
    let class = out.program.types.reflected(reflected);
    out.create_in(class, Var::RESULT);
}

impl Builder<'_, '_> {
    pub(super) fn constants(&mut self, of_enum: TypeId, to: Var) {
        let is_list =
            |it: &Member| it.name == b"values" && it.is(access::STATIC) && it.descriptor.starts_with(b"()[");
        let list = self.program.declarations(of_enum).find(|it| is_list(it.1));
        let Some((values, _)) = list.filter(|_| self.program.types[of_enum].is_analysed()) else {
            return self.create_in(of_enum, to);
        };
        let array = self.any();
        self.initialise(of_enum);
        self.call(MethodKind::Code(values), &[], Some(array));
        self.load_into(array, Field::Element, to);
    }
}

/// With every constructor, whose parameters take those of the arguments that fit, or with the one that takes none.
fn construct(out: &mut Builder, class: TypeId, arguments: Option<Var>) {
    if !out.program.types[class].is_concrete() || out.program.types[class].is(access::ENUM) {
        return;
    }
    out.initialise(class);
    let object = out.create(class);
    out.flow(object, Var::RESULT);
    for (_, member) in out.program.declarations(class) {
        if member.name == b"<init>" && (arguments.is_some() || member.descriptor == b"()V") {
            out.call_member(class, member, Some(object), |_, _| arguments, None);
        }
    }
}

/// The classes to look for a member in. For an unknown class, those of the project.
fn scope(program: &Program, class: Option<TypeId>) -> Vec<TypeId> {
    class.map_or(program.types.project_subtypes(TypeId::OBJECT), |it| &program.types[it].supertypes).to_vec()
}

fn invoke(out: &mut Builder, class: Option<TypeId>, name: &[u8], receiver: Var, arguments: Var) {
    let arguments = out.load(arguments, Field::Element);
    for class in scope(out.program, class) {
        for (_, member) in out.program.declarations(class).filter(|it| it.1.name == name) {
            out.call_member(class, member, Some(receiver), |_, _| Some(arguments), Some(Var::RESULT));
        }
    }
    out.keep(Var::THROWN);
}

fn access<'a>(out: &mut Builder<'_, 'a>, class: Option<TypeId>, name: &'a [u8], object: Var, value: Var) {
    for class in scope(out.program, class) {
        let fields = out.program.types[class].file.into_iter().flat_map(|file| &file.fields);
        for member in fields.filter(|it| it.name == name) {
            let Some(declared) = out.program.types.of_descriptor(member.descriptor) else { continue };
            let field = Field::Declared(class, name);
            let value = out.cast(value, declared);
            if member.is(access::STATIC) {
                out.initialise(class);
                out.get(field, Var::RESULT);
                out.put(field, value);
            } else {
                let object = out.cast(object, class);
                out.load_into(object, field, Var::RESULT);
                out.store(object, field, value);
            }
        }
    }
}

/// Those that `META-INF/services` names. Without such a file, a module may provide any of the project's.
fn providers(program: &mut Program, service: TypeId) -> Vec<TypeId> {
    let name = display(program.types[service].name).replace('/', ".");
    let files = program.class_path.resources(&format!("META-INF/services/{name}"));
    if files.is_empty() {
        return program.types.project_subtypes(service).to_vec();
    }
    let text = String::from_utf8_lossy(&files.join(&b'\n')).into_owned();
    let names =
        text.lines().filter_map(|line| line.split('#').next()).map(str::trim).filter(|it| !it.is_empty());
    let classes: Vec<_> = names.map(|name| program.types.named(&slashed(name.as_bytes()))).collect();
    program.missing.extend(classes.iter().filter(|&&it| program.types[it].origin == Origin::Missing));
    classes
}

impl<'a> Builder<'_, 'a> {
    /// A call from outside the code, with an argument for each type of parameter.
    pub(super) fn call_member(
        &mut self,
        class: TypeId,
        member: &'a Member<'a>,
        receiver: Option<Var>,
        argument: impl Fn(&mut Self, TypeId) -> Option<Var>,
        result: Option<Var>,
    ) {
        let opcode = match member.name {
            b"<init>" => ducat_classfile::opcode::INVOKESPECIAL,
            _ if member.is(access::STATIC) => INVOKESTATIC,
            _ => INVOKEVIRTUAL,
        };
        let mut arguments = vec![receiver.filter(|_| opcode != INVOKESTATIC)];
        let parameters = self.program.prototype(member.descriptor).parameters;
        arguments.extend(parameters.into_iter().map(|parameter| argument(self, parameter?)));
        let callee = MemberRef {
            owner: self.program.types[class].name,
            name: member.name,
            descriptor: member.descriptor,
        };
        self.invoke(opcode, callee, &arguments, result, TypeId::OBJECT);
    }
}
