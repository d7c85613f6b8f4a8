//! Reflection. Each constant name, class and member is an object of a type of its own (see [`Reflected`]), so that a
//! reflective call is a virtual call on it. What has an unknown name is a plain object of the JDK.
//!
//! `Class.forName("a.B").newInstance()` thus asks `Text("a.B")` for its class, and `Class(a.B)` for an object.

use ducat_classfile::{ClassFile, ClassNameBuf, Constant, access, descriptor, display};

use crate::points_to::emit::Builder;
use crate::points_to::ir::{Field, MemberKind, MethodKind, Query, Reflected, Shape, TypeId, Var};
use crate::points_to::program::Program;

/// The methods that find a class or a member by its name.
const LOOKUPS: [&[u8]; 6] =
    [b"forName", b"loadClass", b"getMethod", b"getDeclaredMethod", b"getField", b"getDeclaredField"];

/// The type of a string constant in the class `user`. All are one object, but for those that reflection may use.
pub(crate) fn type_of_string_constant<'a>(
    program: &mut Program<'a>,
    user: &ClassFile,
    text: &'a [u8],
) -> TypeId {
    let fits_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"._$".contains(byte) || !byte.is_ascii();
    let is_name = !text.is_empty() && text.iter().all(fits_name);
    let is_lookup = |constant| matches!(constant, Constant::Utf8(name) if LOOKUPS.contains(&name));
    let user_reflects = || user.pool.iter().any(|(_, constant)| is_lookup(constant));
    let names_class = || text.contains(&b'.') && program.types.loader.class(&class_name_in(text)).is_some();
    if is_name && (user_reflects() || names_class()) {
        program.types.reflected(Reflected::Text(text))
    } else {
        program.types.jdk("java/lang/String")
    }
}

fn class_name_in(text: &[u8]) -> ClassNameBuf {
    ClassNameBuf::parse(&display(text))
}

/// Answers a query. The body's parameters are the two arguments that a query can have after its subject.
pub(crate) fn reflection(out: &mut Builder, subject: TypeId, query: Query) {
    let first = out.any();
    let second = out.any();
    out.body.parameters = [None, Some(first), Some(second)].into();
    let constant = match out.program.types[subject].shape {
        Shape::Reflected(constant) => Some(constant),
        _ => None,
    };
    let class = match constant {
        Some(Reflected::Class(class) | Reflected::Constructor(class)) => Some(class),
        _ => None,
    };
    match (query, constant, class) {
        (Query::GetClass, ..) if subject != Query::UNKNOWN => return_constant(out, Reflected::Class(subject)),
        (Query::ForName, Some(Reflected::Text(name)), _) => load_class(out, name),
        (Query::GetClass | Query::ForName, ..) => return_unknown(out, "java/lang/Class"),

        // The class is known here, and the name is known to the next query.
        (Query::Lookup(kind), ..) => out.ask(Query::Named(class, kind), &[Some(first)], Some(Var::RESULT)),
        (Query::Named(class, MemberKind::Method), Some(Reflected::Text(name)), _) => {
            return_constant(out, Reflected::Method(class, name));
        }
        (Query::Named(class, MemberKind::Field), Some(Reflected::Text(name)), _) => {
            return_constant(out, Reflected::Field(class, name));
        }
        (Query::Named(_, MemberKind::Method), ..) => return_unknown(out, "java/lang/reflect/Method"),
        (Query::Named(_, MemberKind::Field), ..) => return_unknown(out, "java/lang/reflect/Field"),
        (Query::Constructor, _, Some(class)) => return_constant(out, Reflected::Constructor(class)),
        (Query::Constructor, ..) => return_unknown(out, "java/lang/reflect/Constructor"),

        (Query::Constants | Query::Doubles | Query::Bean, _, Some(class))
            if out.program.types[class].is(access::ENUM) =>
        {
            out.enum_constants(class, Var::RESULT);
        }
        (Query::Constants, _, Some(_)) => {}
        (Query::Bean, _, Some(class))
            if out.program.types[class].is_project() && out.program.types[class].is_concrete() =>
        {
            make_bean(out, class);
        }
        (Query::Doubles | Query::Bean, _, Some(class)) => {
            let double = out.program.types.subtype_of(class);
            out.create_into(double, Var::RESULT);
        }
        (Query::Providers, _, Some(service)) => {
            for class in providers(out.program, service) {
                construct(out, class, None);
            }
        }
        (Query::Constants | Query::Doubles | Query::Bean | Query::Providers, ..) => {
            let unknown = out.held(TypeId::OBJECT);
            out.flow(unknown, Var::RESULT);
        }

        (Query::NewInstance, Some(Reflected::Class(class)), _) => construct(out, class, None),
        (Query::NewInstance, Some(Reflected::Constructor(class)), _) => {
            let arguments = out.load(first, Field::Element);
            construct(out, class, Some(arguments));
        }
        (Query::Cast(wanted), ..) => {
            let arguments = out.held(TypeId::OBJECT);
            for class in out.program.types.project_subtypes(wanted).to_vec() {
                construct(out, class, Some(arguments));
            }
        }
        (Query::Invoke, Some(Reflected::Method(class, name)), _) => invoke(out, class, name, first, second),
        (Query::Access, Some(Reflected::Field(class, name)), _) => {
            access_field(out, class, name, first, second)
        }
        (Query::NewInstance | Query::Invoke | Query::Access, ..) => {
            if query == Query::NewInstance {
                return_constant(out, Reflected::Instance);
            }
            let descriptor = b"(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;";
            let unseen = MethodKind::Unseen { descriptor, receiver: None };
            out.call(unseen, &[None, Some(first), Some(second)], Some(Var::RESULT));
        }
    }
}

fn return_constant<'a>(out: &mut Builder<'_, 'a>, constant: Reflected<'a>) {
    let class = out.program.types.reflected(constant);
    out.create_into(class, Var::RESULT);
}

/// Returns a plain object of one of the JDK's classes for reflection.
fn return_unknown(out: &mut Builder, class: &'static str) {
    let class = out.program.types.jdk(class);
    out.create_into(class, Var::RESULT);
}

fn load_class(out: &mut Builder, name: &[u8]) {
    let class = out.program.types.named(&class_name_in(name));
    if !out.program.types[class].is_missing() {
        out.initialise(class);
        return_constant(out, Reflected::Class(class));
    }
}

/// Returns a new object of a class. With `arguments`, every constructor runs, and each parameter takes those of them
/// that fit it. Without, only the constructor that has no parameter runs.
fn construct(out: &mut Builder, class: TypeId, arguments: Option<Var>) {
    if !out.program.types[class].is_concrete() || out.program.types[class].is(access::ENUM) {
        return;
    }
    out.initialise(class);
    let object = out.create(class);
    out.flow(object, Var::RESULT);
    for (_, method) in out.program.declarations(class) {
        if method.name == b"<init>" && (arguments.is_some() || method.descriptor == b"()V") {
            out.call_from_outside(class, method, Some(object), |_, _| arguments, None);
        }
    }
}

/// Returns a new object of a class, whose public setters have got held objects. Without a plain constructor, any runs.
fn make_bean(out: &mut Builder, class: TypeId) {
    let has_plain_constructor =
        out.program.types[class].file.is_some_and(|file| file.method(b"<init>", b"()V").is_some());
    let arguments = (!has_plain_constructor).then(|| out.held(TypeId::OBJECT));
    construct(out, class, arguments);
    for owner in out.program.types[class].supertypes.clone() {
        for (_, method) in out.program.declarations(owner) {
            let is_setter =
                method.name.starts_with(b"set") && descriptor::parameters(method.descriptor).len() == 1;
            if is_setter
                && method.is(access::PUBLIC)
                && !method.is(access::STATIC)
                && out.program.types[owner].is_analysed()
            {
                out.call_from_outside(
                    owner,
                    method,
                    Some(Var::RESULT),
                    |out, declared| Some(out.held(declared)),
                    None,
                );
            }
        }
    }
}

/// The classes that may declare a member of `class`. If that is not known, they are the project's.
fn possible_declarers(program: &Program, class: Option<TypeId>) -> Vec<TypeId> {
    match class {
        Some(class) => program.types[class].supertypes.clone(),
        None => program.types.project_classes().to_vec(),
    }
}

fn invoke(out: &mut Builder, class: Option<TypeId>, name: &[u8], receiver: Var, argument_array: Var) {
    let arguments = out.load(argument_array, Field::Element);
    for class in possible_declarers(out.program, class) {
        for (_, method) in out.program.declarations(class).filter(|(_, method)| method.name == name) {
            out.call_from_outside(class, method, Some(receiver), |_, _| Some(arguments), Some(Var::RESULT));
        }
    }
    // An `InvocationTargetException` gives it out again, as its cause.
    out.keep(Var::THROWN);
}

fn access_field<'a>(
    out: &mut Builder<'_, 'a>,
    class: Option<TypeId>,
    name: &'a [u8],
    object: Var,
    value: Var,
) {
    for class in possible_declarers(out.program, class) {
        for member in out.program.declared_fields(class).iter().filter(|member| member.name == name) {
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

/// The classes that `META-INF/services` lists for a service. Without a list, a module may provide any of the project's.
fn providers(program: &mut Program, service: TypeId) -> Vec<TypeId> {
    let lists = program.class_path.resources(&format!("META-INF/services/{}", program.types[service].name));
    if lists.is_empty() {
        return program.types.project_subtypes(service).to_vec();
    }
    let mut providers = Vec::new();
    for list in &lists {
        for line in String::from_utf8_lossy(list).lines() {
            let name = line.split_once('#').map_or(line, |(name, _comment)| name).trim();
            if name.is_empty() {
                continue;
            }
            let class = program.types.named(&ClassNameBuf::parse(name));
            if program.types[class].is_missing() {
                program.missing.insert(class);
            }
            providers.push(class);
        }
    }
    providers
}
