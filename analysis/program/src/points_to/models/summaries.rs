//! The methods of modelled classes: what their signatures say, and by their names what those leave open.

use ducat_classfile::signature::{MethodSignature, Type};
use ducat_classfile::{Member, access};

use super::contents::ObjectMethod;
use super::flows::{Channel, Flows};
use super::outside::unseen;
use super::reflection::Query;
use super::slots::{Slot, signature_of, slots_of};
use crate::points_to::body::{Builder, Var};
use crate::points_to::dispatch::{Implementation, Selector};
use crate::points_to::program::{Declaration, Field, Program};
use crate::points_to::types::{Origin, TypeId, names_object};

/// What goes into these comes out in ways that no signature shows.
const OPAQUE: &[&str] = &[
    "java/io/ObjectInput",
    "java/io/ObjectOutput",
    "java/lang/invoke/",
    "java/lang/reflect/Proxy",
    "java/beans/XML",
    "javax/script/",
    "sun/misc/Unsafe",
    "org/junit/jupiter/params/",
    "org/mockito/stubbing/",
    "org/mockito/invocation/",
];

// The methods of each kind, by how their names start.
const SEEKING: &[&str] = &[
    "contains",
    "get",
    "remove",
    "retain",
    "indexOf",
    "lastIndexOf",
    "equals",
    "deepEquals",
    "frequency",
    "search",
    "disjoint",
    "assert",
];
const ORDERING: &[&str] = &["sort", "parallelSort", "binarySearch"];
const HASHING: &[&str] = &["hash", "deepHash"];
const BLIND: &[&str] = &[
    "isNull",
    "nonNull",
    "identity",
    "isInstance",
    "holdsLock",
    "reverse",
    "shuffle",
    "swap",
    "rotate",
    "assertNotNull",
    "assertNull",
    "assertSame",
    "assertNotSame",
];
const PRINTING: &[&str] =
    &["append", "insert", "print", "format", "valueOf", "toString", "deepToString", "log", "debug"];
const WRITING_HOLDERS: &[&str] = &["synchronized", "checked", "replaceAll", "asLifo", "newSet"];
const FILLING_ARRAYS: &[&str] = &["setAll", "parallelSetAll", "parallelPrefix"];
/// They return their argument, and store nothing.
const FALLING_BACK: &[&str] = &["getOrDefault", "orElse", "getNow"];

const SORTED: &[&str] = &[
    "java/util/SortedSet",
    "java/util/SortedMap",
    "java/util/PriorityQueue",
    "java/util/concurrent/PriorityBlockingQueue",
    "java/util/concurrent/DelayQueue",
];

fn starts_with_any(name: &[u8], starts: &[&str]) -> bool {
    starts.iter().any(|start| name.starts_with(start.as_bytes()))
}

pub(crate) fn has_effect(member: &Member) -> bool {
    member.descriptor.contains(&b';')
}

/// Whether its calls must be kept apart, so that one's objects do not come out of another.
pub(crate) fn passes_objects_on(program: &Program, of: Declaration) -> bool {
    let class = &program.types[of.class];
    let member = program.member(of);
    let has_plain = names_object(member.descriptor);
    let is_generic = class.is_generic && !matches!(class.name, b"java/lang/Class" | b"java/lang/Enum");
    is_generic
        || member.attribute("Signature").is_some()
        || has_plain && !starts_with_any(member.name, PRINTING)
}

/// That of a constructor may lack the parameters that the compiler added, and then the descriptor serves.
fn signature<'a>(program: &Program<'a>, of: Declaration) -> Option<MethodSignature<'a>> {
    let member = program.member(of);
    let erased = MethodSignature::parse(member.descriptor)?;
    let generic =
        program.types[of.class].file?.signature(&member.attributes).and_then(MethodSignature::parse);
    Some(generic.filter(|it| it.parameters.len() == erased.parameters.len()).unwrap_or(erased))
}

pub(super) fn summary(out: &mut Builder, of: Declaration, is_inherited: bool) {
    let member = out.program.member(of);
    let class_name = out.program.types[of.class].name;
    let has_receiver = !member.is(access::STATIC);
    if starts_with_any(class_name, OPAQUE) {
        return unseen(out, member.descriptor, has_receiver);
    }
    let Some(signature) = signature(out.program, of) else { return };
    let parameters = out.declare(has_receiver.then_some(of.class), member.descriptor);
    let this = parameters[0];
    if let Some(this) = this.filter(|_| is_inherited) {
        out.give(this, of.class);
    }
    let slots = if has_receiver { slots_of(out.program, of.class) } else { Vec::new() };
    let mut flows = Flows::new(out);
    flows.keeper = this.filter(|_| !slots.is_empty());
    flows.writes_holders = starts_with_any(member.name, WRITING_HOLDERS);
    flows.class_query = match class_name {
        b"java/util/ServiceLoader" => Query::Providers,
        _ if class_name.starts_with(b"java") => Query::Constants,
        _ => Query::Doubles,
    };
    if let Some(this) = this {
        bind_to_receiver(&mut flows, of, this);
    }
    for variable in &signature.variables {
        let values = flows.out.any();
        flows.channels.push((variable.name, Channel { out: values, into: values }));
    }
    for (parameter, values) in signature.parameters.iter().zip(&parameters[1..]) {
        for &values in values.iter() {
            flows.consume(parameter, values);
        }
        if let (Type::Array(element), Some(array)) = (parameter, values)
            && starts_with_any(member.name, FILLING_ARRAYS)
        {
            if let Some(it) = flows.produce(element) {
                flows.out.store(*array, Field::Element, it);
            }
        }
    }
    let result = flows.produce(&signature.result);
    if let Some(result) = result {
        flows.out.flow(result, Var::RESULT);
    }
    for thrown in signature.thrown.iter().filter(|it| matches!(it, Type::Variable(_))) {
        if let Some(thrown) = flows.produce(thrown) {
            flows.out.flow(thrown, Var::THROWN);
        }
    }
    // As in `T extends Comparable<? super T>` and `C extends Collection<T>`.
    flows.writes_holders = true;
    for variable in &signature.variables {
        let is_informative = |it: &&Type| matches!(it, Type::Class { name, arguments } if !arguments.is_empty() && name != b"java/lang/Enum");
        for bound in variable.bounds.iter().filter(is_informative) {
            flows.consume(bound, flows.channel(variable.name).out);
        }
    }
    let plain = flows.plain;
    let call = Call { of, name: member.name, this, slots, parameters: &parameters };
    call.treat_plain_objects(out, plain, &signature);
    call.treat_containers(out, result);
}

fn bind_to_receiver(flows: &mut Flows, of: Declaration, this: Var) {
    let class_name = flows.out.program.types[of.class].name;
    let name = flows.out.program.member(of).name;
    let variables = signature_of(flows.out.program, of.class).variables;
    for ((channel, slots), variable) in flows.bind(of.class).into_iter().zip(variables) {
        let out = &mut *flows.out;
        if class_name == b"java/lang/Class" {
            if name == b"getEnumConstants" {
                out.ask(Query::Constants, &[Some(this)], Some(channel.out));
            }
        } else if matches!(&variable.bounds[..], [Type::Class { name, .. }] if name == class_name) {
            // As in `S extends BaseStream<T, S>`.
            out.flow(this, channel.out);
        } else {
            for slot in slots.iter() {
                out.load_into(this, slot.all(), channel.out);
            }
            if starts_with_any(name, FALLING_BACK) {
                out.flow(channel.into, channel.out);
            } else if takes_values(out.program.member(of)) {
                out.add_to(this, &slots, channel.into);
            }
        }
    }
}

/// Whether a method can be given values: as arguments, or through a view that it returns.
fn takes_values(member: &Member) -> bool {
    has_effect(member) && member.descriptor != b"()Ljava/lang/Object;"
}

struct Call<'c, 'a> {
    of: Declaration,
    name: &'a [u8],
    this: Option<Var>,
    /// Those of the receiver.
    slots: Vec<Slot>,
    parameters: &'c [Option<Var>],
}

impl Call<'_, '_> {
    fn is(&self, kind: &[&str]) -> bool {
        starts_with_any(self.name, kind)
    }

    fn treat_plain_objects(&self, out: &mut Builder, plain: Channel, signature: &MethodSignature) {
        let container = self.this.filter(|_| !self.slots.is_empty());
        match container {
            _ if !signature.parameters.iter().any(has_plain) || self.is(BLIND) => {}
            Some(this) if self.is(SEEKING) => {
                let is_by_key = !self.name.ends_with(b"Value") && signature.parameters.len() == 1;
                let among = out.contents(this, if is_by_key { &self.slots[..1] } else { &self.slots });
                out.seek(plain.into, among);
                out.store(this, Field::Sought, plain.into);
            }
            // As `Properties` does, which has no variables of its own.
            Some(this) if self.is(&["put"]) => out.add_to(this, &self.slots, plain.into),
            _ if self.is(SEEKING) => ObjectMethod::Equals.send(out, plain.into, Some(plain.into)),
            _ if self.is(ORDERING) => out.order(plain.into),
            _ if self.is(HASHING) => ObjectMethod::HashCode.send(out, plain.into, None),
            _ => {
                ObjectMethod::ToString.send(out, plain.into, None);
                if !self.is(PRINTING) {
                    out.put(Field::KeptBy(self.family(out.program)), plain.into);
                }
            }
        }
        match (self.this, container) {
            _ if !has_plain(&signature.result) => {}
            (Some(this), _) if self.name == b"clone" => out.flow(this, plain.out),
            (_, Some(this)) => {
                for slot in self.slots.iter() {
                    out.load_into(this, slot.all(), plain.out);
                }
            }
            _ => out.get(Field::KeptBy(self.family(out.program)), plain.out),
        }
    }

    /// The class's topmost superclass below `Object`.
    fn family(&self, program: &Program) -> TypeId {
        let classes = program.types[self.of.class].supertypes.iter().take_while(|&&it| it != TypeId::OBJECT);
        classes.last().copied().unwrap_or(TypeId::OBJECT)
    }

    fn treat_containers(&self, out: &mut Builder, result: Option<Var>) {
        let declared = out.program.prototype(out.program.member(self.of).descriptor).result;
        match (self.this, result, declared) {
            (Some(this), _, _) if self.name == b"<init>" => compare_keys(out, this, self.of.class),
            (None, Some(made), Some(class)) if self.is(&["of", "copyOf"]) => compare_keys(out, made, class),
            (_, _, _) if self.slots.is_empty() && !self.is(&["append"]) => {}
            (Some(this), Some(array), _) if self.name == b"toArray" => {
                let contents = out.contents(this, &self.slots);
                let given = self.parameters.get(1).copied().flatten();
                let is_array = |it: &Var| {
                    out.body.declared_type(*it).and_then(|it| out.program.types.element_of(it)).is_some()
                };
                let arrays = given.filter(is_array).into_iter().chain([array]);
                for array in arrays {
                    out.store(array, Field::Element, contents);
                }
            }
            (Some(this), ..) if self.is(&["sorted", "distinct"]) && self.parameters.len() == 1 => {
                let contents = out.contents(this, &self.slots[..1]);
                if self.name == b"sorted" { out.order(contents) } else { out.seek(contents, contents) }
            }
            (Some(this), ..)
                if self.is(&["append"]) && !out.program.types[self.of.class].is(access::FINAL) =>
            {
                out.flow(this, Var::RESULT);
            }
            _ => {}
        }
    }
}

/// A set or a map compares its keys, in the way that is known where it is made.
fn compare_keys(out: &mut Builder, container: Var, class: TypeId) {
    let is_any = |kinds: &[&str]| kinds.iter().any(|kind| out.program.types.extends(class, kind));
    let is_sorted = is_any(SORTED);
    let is_hashed = is_any(&["java/util/Set", "java/util/Map"]);
    if (is_sorted || is_hashed)
        && !is_any(&["java/util/IdentityHashMap", "java/util/EnumMap", "java/util/EnumSet"])
    {
        let slots = slots_of(out.program, class);
        let keys = out.contents(container, &slots[..slots.len().min(1)]);
        out.load_into(container, Field::Sought, keys);
        if is_sorted { out.order(keys) } else { out.seek(keys, keys) }
    }
}

/// Whether a value of the type is or holds a bare `Object`.
fn has_plain(of: &Type) -> bool {
    match of {
        Type::Primitive | Type::Variable(_) => false,
        Type::Array(element) => has_plain(element),
        Type::Class { name, arguments } => {
            name == b"java/lang/Object"
                || name != b"java/lang/Class" && arguments.iter().any(|it| has_plain(&it.1))
        }
    }
}

/// Calls what an analysed object overrides. Its slots then mirror it, as if it were a modelled container: what was
/// added to them is passed to its methods, and what those return is in them.
pub(super) fn callbacks(out: &mut Builder, object: TypeId, given_as: TypeId) {
    let this = out.this();
    let types = &out.program.types;
    // The methods that it inherits call those of the class that it inherits them from.
    let inherited = types[object].supertypes.iter().find(|&&it| types[it].origin == Origin::Modelled);
    let inherited = inherited.filter(|&&it| types.is_subtype(it, given_as));
    let classes = types[inherited.copied().unwrap_or(given_as)].supertypes.clone();
    for class in classes.into_iter().filter(|&class| class != TypeId::OBJECT) {
        let is_text = out.program.types[class].name == b"java/lang/CharSequence";
        let is_open = |it: &Member| !it.is(access::STATIC | access::PRIVATE | access::FINAL | access::BRIDGE);
        let mut methods: Vec<_> = out.program.declarations(class).filter(|it| is_open(it.1)).collect();
        methods.retain(|(_, it)| {
            let is_called = it.name != b"<init>" && (is_text || ObjectMethod::of(it).is_none());
            is_called
                && matches!(
                    out.program.implementation(object, it.name, it.descriptor),
                    Implementation::Analysed(_)
                )
        });
        if !methods.is_empty() {
            call_back(&mut Flows::new(out), this, class, &methods);
        }
    }
    // An executor gives it out again as a cause.
    out.keep(Var::THROWN);
}

fn call_back<'a>(
    flows: &mut Flows<'_, '_, 'a>,
    this: Var,
    class: TypeId,
    methods: &[(Declaration, &'a Member<'a>)],
) {
    flows.out.load_into(this, Field::Sought, flows.plain.out);
    for (channel, slots) in flows.bind(class) {
        for slot in slots {
            flows.out.load_into(this, slot.added(), channel.out);
            flows.out.store(this, slot.all(), channel.into);
        }
    }
    for &(declaration, &Member { name, descriptor, .. }) in methods {
        let Some(signature) = signature(flows.out.program, declaration) else { continue };
        let mut arguments = vec![Some(this)];
        arguments.extend(signature.parameters.iter().map(|parameter| flows.produce(parameter)));
        let result = (signature.result != Type::Primitive).then(|| flows.out.any());
        flows.out.send(Selector::Method { owner: class, name, descriptor }, &arguments, result);
        if let Some(result) = result {
            flows.consume(&signature.result, result);
        }
    }
}
