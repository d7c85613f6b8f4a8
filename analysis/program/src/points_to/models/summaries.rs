//! The methods of modelled classes. A summary has the [flows](super::flows) of a method's generic signature, and
//! guesses from the method's name what the signature leaves open.

use ducat_classfile::access;
use ducat_classfile::signature::{MethodSignature, Type};

use super::flows::{ClassVariable, Flows, Values, method_signature};
use super::outside::unseen;
use crate::points_to::emit::Builder;
use crate::points_to::ir::{
    Arguments, Declaration, Field, ObjectMethod, Query, ReceiverClass, Slot, TypeId, Var, mentions_class,
    mentions_object,
};
use crate::points_to::program::{Program, has_variable};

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

// The next lists have the starts of methods' names.

/// They compare their argument with other objects.
const SEARCHING: &[&str] = &[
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
/// They call `compareTo`.
const ORDERING: &[&str] = &["sort", "parallelSort", "binarySearch"];
/// They call `hashCode`.
const HASHING: &[&str] = &["hash", "deepHash"];
/// They call nothing on their arguments, and do not keep them.
const IGNORING: &[&str] = &[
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
/// They call `toString`, and do not keep their arguments.
const PRINTING: &[&str] =
    &["append", "insert", "print", "format", "valueOf", "toString", "deepToString", "log", "debug"];
/// They write to a collection that they are given, or return a view that does.
const WRITING_HOLDERS: &[&str] = &["synchronized", "checked", "replaceAll", "asLifo", "newSet"];
/// They write to an array that they are given.
const FILLING_ARRAYS: &[&str] = &["setAll", "parallelSetAll", "parallelPrefix"];
/// They return their argument, and store nothing.
const FALLING_BACK: &[&str] = &["getOrDefault", "orElse", "getNow"];

/// The containers that call `compareTo` on their keys.
const SORTED: &[&str] = &[
    "java/util/SortedSet",
    "java/util/SortedMap",
    "java/util/PriorityQueue",
    "java/util/concurrent/PriorityBlockingQueue",
    "java/util/concurrent/DelayQueue",
];
/// The containers that call `hashCode` and `equals` on their keys, unless they are sorted or go by identity.
const HASHED: &[&str] = &["java/util/Set", "java/util/Map"];
const BY_IDENTITY: &[&str] = &["java/util/IdentityHashMap", "java/util/EnumMap", "java/util/EnumSet"];

/// Whether the calls of a modelled method must be kept apart, so that the objects of one do not come out of another.
pub(crate) fn passes_objects_on(program: &Program, method: Declaration) -> bool {
    let class = &program.types[method.class];
    let member = program.member(method);
    (class.is_generic && class.name != b"java/lang/Class" && class.name != b"java/lang/Enum")
        || member.attribute("Signature").is_some()
        || (mentions_object(member.descriptor) && !starts_with_any(member.name, PRINTING))
}

pub(crate) fn summary(out: &mut Builder, method: Declaration, receiver_class: ReceiverClass) {
    let member = out.program.member(method);
    let is_static = member.is(access::STATIC);
    if starts_with_any(out.program.types[method.class].name, OPAQUE) {
        unseen(out, member.descriptor, if is_static { None } else { Some(TypeId::OBJECT) });
        return;
    }
    let Some(signature) = method_signature(out.program, method) else { return };
    let parameters =
        out.declare_parameters(if is_static { None } else { Some(method.class) }, member.descriptor);
    let this = parameters[0];
    if let (Some(this), ReceiverClass::Analysed) = (this, receiver_class) {
        out.give(this, method.class);
    }
    let slots = if is_static { Vec::new() } else { out.program.slots_of(method.class) };
    let summary = Summary {
        class: method.class,
        name: member.name,
        descriptor: member.descriptor,
        signature,
        parameters,
        this,
        container: if slots.is_empty() { None } else { this },
        slots,
    };

    let mut flows = Flows::new(out);
    let result = summary.add_signature_flows(&mut flows);
    let plain = flows.plain;
    if out.program.types.is_in_large_library(method.class) {
        // It may reflect on what it knows only as `Object`, as a serialiser does.
        out.escape(plain.incoming);
        let held = out.held(TypeId::OBJECT);
        out.flow(held, plain.outgoing);
        if let Some(container) = summary.container.filter(|_| out.program.wraps_variable(method.class)) {
            let contents = out.contents(container, &summary.slots);
            out.escape(contents);
            out.add_to(container, &summary.slots, held);
        }
        return summary.add_container_rules(out, result);
    }
    if summary.signature.parameters.iter().any(has_plain_object) {
        summary.consume_plain_objects(out, plain.incoming);
    }
    if has_plain_object(&summary.signature.result) {
        summary.produce_plain_objects(out, plain.outgoing);
    }
    summary.add_container_rules(out, result);
}

/// The method that is being summarised.
struct Summary<'a> {
    class: TypeId,
    name: &'a [u8],
    descriptor: &'a [u8],
    signature: MethodSignature<'a>,
    parameters: Arguments,
    this: Option<Var>,
    /// The receiver, if it has slots.
    container: Option<Var>,
    /// The receiver's slots.
    slots: Vec<Slot>,
}

impl<'a> Summary<'a> {
    fn is(&self, starts_of_names: &[&str]) -> bool {
        starts_with_any(self.name, starts_of_names)
    }

    /// Returns the variable with the result, if that is a reference.
    fn add_signature_flows(&self, flows: &mut Flows<'_, '_, 'a>) -> Option<Var> {
        let signature = &self.signature;
        flows.container = self.container;
        flows.writes_holders = self.is(WRITING_HOLDERS);
        flows.class_query = match flows.out.program.types[self.class].name {
            class if class == b"java/util/ServiceLoader" => Query::Providers,
            class if class.starts_with(b"java") => Query::Constants,
            _ if flows.out.program.types.is_in_large_library(self.class) => Query::Bean,
            _ => Query::Doubles,
        };
        flows.defers_classes = flows.class_query == Query::Bean && self.makes_mapper(flows);
        if let Some(this) = self.this {
            self.bind_to_receiver(flows, this);
        }
        for variable in &signature.variables {
            flows.bind_method_variable(variable.name);
        }

        for (parameter, &values) in signature.parameters.iter().zip(&self.parameters[1..]) {
            let Some(values) = values else { continue };
            flows.consume(parameter, values);
            if let Type::Array(element) = parameter
                && self.is(FILLING_ARRAYS)
                && let Some(elements) = flows.produce(element)
            {
                flows.out.store(values, Field::Element, elements);
            }
        }
        let result = flows.produce(&signature.result);
        if let Some(result) = result {
            flows.out.flow(result, Var::RESULT);
        }
        if let Some(mapper) = result.or(self.this) {
            for classes in std::mem::take(&mut flows.mapped) {
                flows.out.store(mapper, Field::Mapped, classes);
            }
        }
        for thrown in &signature.thrown {
            if let Type::Variable(name) = thrown {
                flows.out.flow(flows.values_of(name).outgoing, Var::THROWN);
            }
        }

        // Bounds such as `T extends Comparable<? super T>` and `C extends Collection<T>` say more of the values.
        flows.writes_holders = true;
        for variable in &signature.variables {
            for bound in &variable.bounds {
                if let Type::Class { name, arguments } = bound
                    && !arguments.is_empty()
                    && name != b"java/lang/Enum"
                {
                    flows.consume(bound, flows.values_of(variable.name).outgoing);
                }
            }
        }
        result
    }

    /// Whether it only prepares for making objects, as `BeanPropertyRowMapper.newInstance(Pet.class)` and
    /// `createQuery(text, Pet.class)` do. A method that returns a class such as `ResponseEntity<T>` has made them.
    fn makes_mapper(&self, flows: &mut Flows) -> bool {
        if self.name == b"<init>" {
            return !self.slots.is_empty();
        }
        let result = flows.out.program.method_type(self.descriptor).result;
        let is_interface = result.is_some_and(|class| flows.out.program.types[class].is(access::INTERFACE));
        flows.is_mapper(&self.signature.result) && (self.this.is_none() || is_interface)
    }

    /// Connects the type variables of the method's class with the slots of its receiver.
    fn bind_to_receiver(&self, flows: &mut Flows, this: Var) {
        let class_name = flows.out.program.types[self.class].name.as_bytes();
        let declared = flows.out.program.class_signature(self.class).variables;
        // Values come in as arguments, or through a view that the method returns.
        let takes_values = mentions_class(self.descriptor) && self.descriptor != b"()Ljava/lang/Object;";
        for (bound, declared) in flows.bind_class_variables(self.class).into_iter().zip(declared) {
            let ClassVariable { values: Values { outgoing, incoming }, slots } = bound;
            let out = &mut *flows.out;
            if class_name == b"java/lang/Class" {
                if self.name == b"getEnumConstants" {
                    out.ask(Query::Constants, &[Some(this)], Some(outgoing));
                }
            } else if matches!(&declared.bounds[..], [Type::Class { name, .. }] if name == class_name) {
                // The variable stands for the receiver's own type, like `S extends BaseStream<T, S>`.
                out.flow(this, outgoing);
            } else {
                out.load_contents_into(this, &slots, outgoing);
                if self.is(FALLING_BACK) {
                    out.flow(incoming, outgoing);
                } else if takes_values {
                    out.add_to(this, &slots, incoming);
                }
                if flows.class_query == Query::Bean && has_variable(&self.signature.result) {
                    let classes = flows.out.load(this, Field::Mapped);
                    if flows.defers_classes {
                        flows.mapped.push(classes)
                    } else {
                        flows.make(classes, outgoing)
                    }
                }
            }
        }
    }

    /// Guesses what the method does with the arguments that it only knows as `Object`.
    fn consume_plain_objects(&self, out: &mut Builder, objects: Var) {
        match self.container {
            _ if self.is(IGNORING) => {}
            Some(container) if self.is(SEARCHING) => {
                let is_by_key = !self.name.ends_with(b"Value") && self.signature.parameters.len() == 1;
                let among = out.contents(container, if is_by_key { &self.slots[..1] } else { &self.slots });
                out.look_up(objects, among);
                out.store(container, Field::Sought, objects);
            }
            // `Properties` is a container without type variables of its own.
            Some(container) if self.is(&["put"]) => out.add_to(container, &self.slots, objects),
            _ if self.is(SEARCHING) => out.call_object_method(ObjectMethod::Equals, objects, Some(objects)),
            _ if self.is(ORDERING) => out.sort(objects),
            _ if self.is(HASHING) => out.call_object_method(ObjectMethod::HashCode, objects, None),
            _ => {
                out.call_object_method(ObjectMethod::ToString, objects, None);
                if !self.is(PRINTING) {
                    out.put(Field::KeptBy(self.topmost_superclass(out.program)), objects);
                }
            }
        }
    }

    /// Guesses where the results come from that the method only declares as `Object`.
    fn produce_plain_objects(&self, out: &mut Builder, to: Var) {
        if let (Some(this), b"clone") = (self.this, self.name) {
            out.flow(this, to);
        } else if let Some(container) = self.container {
            out.load_contents_into(container, &self.slots, to);
        } else {
            out.get(Field::KeptBy(self.topmost_superclass(out.program)), to);
        }
    }

    /// The class's last superclass before `Object`.
    fn topmost_superclass(&self, program: &Program) -> TypeId {
        let supertypes = program.types[self.class].supertypes.iter().copied();
        supertypes.take_while(|&class| class != TypeId::OBJECT).last().unwrap_or(TypeId::OBJECT)
    }

    /// Adds what some methods of containers do beyond their signatures.
    fn add_container_rules(&self, out: &mut Builder, result: Option<Var>) {
        let result_type = out.program.method_type(self.descriptor).result;
        let Some(this) = self.this else {
            if let (Some(created), Some(class)) = (result, result_type)
                && self.is(&["of", "copyOf"])
            {
                compare_keys(out, created, class);
            }
            return;
        };
        if self.name == b"<init>" {
            compare_keys(out, this, self.class);
        } else if self.is(&["append"]) {
            if !out.program.types[self.class].is(access::FINAL) {
                out.flow(this, Var::RESULT);
            }
        } else if self.container.is_some() {
            if let (b"toArray", Some(array)) = (self.name, result) {
                self.copy_to_array(out, this, array);
            } else if self.is(&["sorted", "distinct"]) && self.parameters.len() == 1 {
                let contents = out.contents(this, &self.slots[..1]);
                if self.name == b"sorted" { out.sort(contents) } else { out.look_up(contents, contents) }
            }
        }
    }

    /// `toArray` fills the array that it returns, and any that it is given.
    fn copy_to_array(&self, out: &mut Builder, container: Var, returned: Var) {
        let contents = out.contents(container, &self.slots);
        if let Some(&Some(given)) = self.parameters.get(1)
            && let Some(declared) = out.body.declared_type(given)
            && out.program.types.element_of(declared).is_some()
        {
            out.store(given, Field::Element, contents);
        }
        out.store(returned, Field::Element, contents);
    }
}

/// A set or a map compares its keys. How it does is only known where it is created, so the calls are put there.
fn compare_keys(out: &mut Builder, container: Var, class: TypeId) {
    let is_any = |kinds: &[&str]| kinds.iter().any(|kind| out.program.types.extends(class, kind));
    let is_sorted = is_any(SORTED);
    if !(is_sorted || is_any(HASHED)) || is_any(BY_IDENTITY) {
        return;
    }
    let mut key_slot = out.program.slots_of(class);
    key_slot.truncate(1);
    let keys = out.contents(container, &key_slot);
    out.load_into(container, Field::Sought, keys);
    if is_sorted { out.sort(keys) } else { out.look_up(keys, keys) }
}

/// Whether a value of the type is or holds a bare `Object`.
fn has_plain_object(declared: &Type) -> bool {
    match declared {
        Type::Primitive | Type::Variable(_) => false,
        Type::Array(element) => has_plain_object(element),
        Type::Class { name, .. } if name == b"java/lang/Object" => true,
        Type::Class { name, .. } if name == b"java/lang/Class" => false,
        Type::Class { arguments, .. } => arguments.iter().any(|(_, argument)| has_plain_object(argument)),
    }
}

fn starts_with_any(name: &[u8], starts: &[&str]) -> bool {
    starts.iter().any(|start| name.starts_with(start.as_bytes()))
}
