//! What the code of the methods that ran refers to.

use std::collections::BTreeMap;

use ducat_classfile::opcode::*;
use ducat_classfile::{ClassFile, Code, Constant, MemberRef, Operand, access, display, dotted};
use ducat_collector::Trace;
use rayon::prelude::*;
use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

use crate::checkout::class::{classes_in, key_of};
use crate::checkout::{Checkout, ClassNumber};

/// The calls by which a library's container gets something to keep.
const STORES: [&str; 11] = [
    "put",
    "putAll",
    "putIfAbsent",
    "computeIfAbsent",
    "compute",
    "merge",
    "add",
    "addAll",
    "set",
    "compareAndSet",
    "updateAndGet",
];

/// By the ends of their descriptors.
const MAPS: [&str; 3] = ["Map;", "Hashtable;", "AtomicReference;"];
const COLLECTIONS: [&str; 7] = ["List;", "Set;", "Collection;", "Queue;", "Deque;", "Vector;", "Properties;"];

/// Containers that fill themselves when they are read.
const LAZY_CONTAINERS: [&str; 5] = ["ThreadLocal;", "ClassValue;", "Cache;", "Supplier;", "Lazy;"];

const DESERIALISERS: [&str; 3] = ["readObject", "deserialize", "roundtrip"];

/// By the class that code names it through, which is nearly always the one that declares it.
pub type Field = (ClassNumber, String);

#[derive(Default)]
pub struct Method<'t> {
    pub class: ClassNumber,
    pub key: &'t str,
    /// False if a weaver or another agent added it.
    pub is_in_file: bool,
    pub needs_object: bool,
    pub mentions: Vec<ClassNumber>,
    /// The classes whose static fields it may read, by name or by reflection.
    pub reads_statics_of: Vec<ClassNumber>,
    pub reads: Vec<Field>,
    /// The fields in which it may leave something for a later test, each with whether it is static.
    pub fills: Vec<(Field, bool)>,
    pub may_read_files: bool,
    pub deserialises: bool,
    pub texts: Vec<String>,
    calls: Vec<(String, String)>,
    pub callees: RoaringBitmap,
}

/// Methods go by their positions here, which are the same for every JVM of a run.
pub struct Methods<'t> {
    pub list: Vec<Method<'t>>,
    numbers: FxHashMap<(ClassNumber, &'t str), u32>,
}

/// The class and the key of each method of a trace, by its number there.
pub fn keys_in<'t>(checkout: &Checkout, trace: &'t Trace) -> Vec<Option<(ClassNumber, &'t str)>> {
    let of_class = |class: &'t ducat_collector::WatchedClass| {
        let number = checkout.number_of(&class.name);
        class.methods.iter().map(move |key| Some((number?, key.as_str())))
    };
    trace.classes.iter().flat_map(of_class).collect()
}

/// The numbers of the methods that may have run unseen.
pub fn blind_in(trace: &Trace) -> RoaringBitmap {
    let mut blind = RoaringBitmap::new();
    let mut first = 0;
    for class in &trace.classes {
        blind.extend(class.blind.iter().map(|&position| first + u32::from(position)));
        first += class.methods.len() as u32;
    }
    blind
}

impl<'t> Methods<'t> {
    pub fn of(checkout: &Checkout, traces: &'t [Trace]) -> Self {
        let mut by_class = BTreeMap::<_, BTreeMap<_, _>>::new();
        for trace in traces {
            let keys = keys_in(checkout, trace);
            let ran = trace.parts.iter().fold(blind_in(trace), |all, part| all | &part.methods);
            for (class, key) in ran.iter().filter_map(|number| *keys.get(number as usize)?) {
                by_class.entry(class).or_default().insert(key, Method { class, key, ..Method::default() });
            }
        }
        by_class.par_iter_mut().for_each(|(&class, methods)| read_class(checkout, class, methods));
        let mut list: Vec<_> = by_class.into_values().flat_map(BTreeMap::into_values).collect();
        let mut by_key = FxHashMap::<_, Vec<_>>::default();
        for (number, it) in (0..).zip(&list) {
            by_key.entry(it.key).or_default().push((number, it.class));
        }
        for method in &mut list {
            for (owner, key) in std::mem::take(&mut method.calls) {
                let targets = by_key.get(key.as_str()).into_iter().flatten();
                method
                    .callees
                    .extend(targets.filter(|it| may_serve(checkout, it.1, &owner, &key)).map(|it| it.0));
            }
        }
        Self { numbers: list.iter().map(|it| (it.class, it.key)).zip(0..).collect(), list }
    }

    pub fn number_of(&self, class_and_key: (ClassNumber, &'t str)) -> Option<u32> {
        self.numbers.get(&class_and_key).copied()
    }

    pub fn among(&self, set: &RoaringBitmap) -> impl Iterator<Item = &Method<'t>> {
        set.iter().map(|number| &self.list[number as usize])
    }

    /// What `start` may have called, of the methods `within`.
    pub fn reach(&self, start: RoaringBitmap, within: &RoaringBitmap) -> RoaringBitmap {
        let mut reached = start.clone();
        let mut fresh = start;
        while !fresh.is_empty() {
            let callees = self.among(&fresh).fold(RoaringBitmap::new(), |all, it| all | &it.callees);
            fresh = (callees & within) - &reached;
            reached |= &fresh;
        }
        reached
    }
}

/// Whether a call on `owner` can end in a method of `class`.
fn may_serve(checkout: &Checkout, class: ClassNumber, owner: &str, key: &str) -> bool {
    if key.starts_with('<') {
        return checkout.class(class).name == owner;
    }
    let is_inherited = checkout.number_of(owner).is_some_and(|it| checkout.ancestry(it).contains(&class));
    is_inherited
        || checkout
            .ancestry(class)
            .iter()
            .any(|&it| checkout.class(it).supertypes.iter().any(|it| it == owner))
}

fn read_class(checkout: &Checkout, class: ClassNumber, methods: &mut BTreeMap<&str, Method>) {
    for file in checkout.class(class).files.iter().filter_map(|file| ClassFile::parse(&file.bytes).ok()) {
        let handles = file.bootstrap_handles();
        for member in &file.methods {
            let Some(method) = methods.get_mut(key_of(member.name, member.descriptor).as_str()) else {
                continue;
            };
            let Ok(Some(code)) = Code::of(&file, member) else { continue };
            method.is_in_file = true;
            method.needs_object = !member.is(access::STATIC) && member.name != b"<init>";
            method.mentions.extend(classes_in(member.descriptor).filter_map(|it| checkout.number_of(&it)));
            method.read_code(checkout, &file, &code, &handles);
        }
    }
}

impl Method<'_> {
    fn read_code(&mut self, checkout: &Checkout, file: &ClassFile, code: &Code, handles: &[Vec<MemberRef>]) {
        let own = |name: &[u8]| match name.first() {
            Some(b'[') => checkout.number_of(&classes_in(name).next()?),
            _ => checkout.number_of(&dotted(name)),
        };
        let mut containers = Vec::new();
        let mut written = Vec::new();
        let mut stores = false;
        self.mentions
            .extend(code.handlers.iter().filter_map(|it| own(file.pool.class_name(it.catch_type).ok()?)));
        for instruction in &code.instructions {
            let (Operand::Constant(index) | Operand::MultiArray { class: index, .. }) = instruction.operand
            else {
                continue;
            };
            match file.pool.get(index) {
                Constant::Class(_) => {
                    let class = file.pool.class_name(index).ok().and_then(own);
                    self.mentions.extend(class);
                    self.reads_statics_of.extend(class.filter(|_| instruction.opcode == LDC));
                }
                Constant::String(text) => {
                    self.texts.extend(file.pool.utf8(text).map(|it| display(it).into()))
                }
                Constant::InvokeDynamic { bootstrap, .. } => {
                    let made = file.pool.member(index).into_iter().flat_map(|it| classes_in(it.descriptor));
                    self.mentions.extend(made.filter_map(|it| checkout.number_of(&it)));
                    for it in handles.get(usize::from(bootstrap)).into_iter().flatten() {
                        self.call(it, own(it.owner));
                    }
                }
                Constant::Method { .. } | Constant::InterfaceMethod { .. } => {
                    let Ok(callee) = file.pool.member(index) else { continue };
                    stores |=
                        own(callee.owner).is_none() && STORES.iter().any(|it| it.as_bytes() == callee.name);
                    self.call(&callee, own(callee.owner));
                }
                Constant::Field { .. } => {
                    let Some((field, owner)) =
                        file.pool.member(index).ok().and_then(|it| Some((it, own(it.owner)?)))
                    else {
                        continue;
                    };
                    let is_static = matches!(instruction.opcode, GETSTATIC | PUTSTATIC);
                    let place = ((owner, display(field.name).into_owned()), is_static);
                    self.mentions.push(owner);
                    self.reads_statics_of.extend(is_static.then_some(owner));
                    if matches!(instruction.opcode, GETSTATIC | GETFIELD) {
                        self.reads.push(place.0.clone());
                        containers.push((place, display(field.descriptor)));
                    } else if is_static || field.descriptor.len() > 1 {
                        written.push(place);
                    }
                }
                _ => {}
            }
        }
        let tests_for_null = code.instructions.iter().any(|it| matches!(it.opcode, IFNULL | IFNONNULL));
        written.retain(|(field, is_static)| *is_static || (tests_for_null && self.reads.contains(field)));
        containers.retain(|((_, is_static), kind)| {
            // An object's lists and arrays are rather its contents than its caches.
            let is_among = |endings: &[&str]| endings.iter().any(|ending| kind.ends_with(ending));
            let is_table = kind.starts_with("[L")
                && tests_for_null
                && code.instructions.iter().any(|it| it.opcode == AASTORE);
            is_among(&LAZY_CONTAINERS)
                || (stores && is_among(&MAPS))
                || (*is_static && (is_table || (stores && is_among(&COLLECTIONS))))
        });
        if self.key != "<clinit>()V" {
            self.fills.extend(written.into_iter().chain(containers.into_iter().map(|it| it.0)));
        }
        for classes in [&mut self.mentions, &mut self.reads_statics_of] {
            classes.sort_unstable();
            classes.dedup();
        }
    }

    fn call(&mut self, callee: &MemberRef, own_class: Option<ClassNumber>) {
        let is_plain =
            [&b"java/lang/"[..], b"java/util/", b"["].iter().any(|it| callee.owner.starts_with(it));
        let loads = [&b"getResource"[..], b"getBundle", b"load"].iter().any(|it| callee.name.starts_with(it));
        self.may_read_files |= own_class.is_none() && (loads || !is_plain);
        self.deserialises |=
            own_class.is_none() && DESERIALISERS.iter().any(|it| it.as_bytes() == callee.name);
        self.mentions.extend(own_class);
        self.calls.push((dotted(callee.owner), key_of(callee.name, callee.descriptor)));
    }

    pub fn is_constructor(&self) -> bool {
        self.key.starts_with("<init>")
    }
}
