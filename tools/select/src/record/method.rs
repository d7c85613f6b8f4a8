//! What the code of one method refers to, and where it may keep something for a later test.
//!
//! A test that finds a value in a cache does not run the code that worked it out, and still depends on that code. So
//! the fields that serve as caches are recognised, by their types and by what the method does with them.

use std::borrow::Cow;

use ducat_classfile::opcode::*;
use ducat_classfile::{ClassFile, ClassName, Code, Constant, Member, MemberRef, Operand, access, display};

use crate::checkout::class::{classes_in, method_key};
use crate::checkout::{Checkout, ClassIndex};

/// The methods by which a library's container gets something to keep.
const STORING_METHODS: [&str; 11] = [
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

// Kinds of container, by the ends of their descriptors. The lazy ones fill themselves when they are read.
const MAPS: [&str; 3] = ["Map;", "Hashtable;", "AtomicReference;"];
const COLLECTIONS: [&str; 7] = ["List;", "Set;", "Collection;", "Queue;", "Deque;", "Vector;", "Properties;"];
const LAZY_CONTAINERS: [&str; 5] = ["ThreadLocal;", "ClassValue;", "Cache;", "Supplier;", "Lazy;"];

const DESERIALISERS: [&str; 3] = ["readObject", "deserialize", "roundtrip"];

/// How the names of the classes start whose methods read no files, unless their own names start as `LOADERS` do.
const PLAIN_CLASSES: [&str; 3] = ["java/lang/", "java/util/", "["];
const LOADERS: [&str; 3] = ["getResource", "getBundle", "load"];

/// A field of a class of the project.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Field {
    /// The class that code names it through, which is nearly always the one that declares it.
    pub class: ClassIndex,
    pub name: String,
    pub is_static: bool,
}

/// A method that a call names.
pub struct Callee {
    pub class: String,
    pub key: String,
}

/// A method that has run.
pub struct Method<'t> {
    pub class: ClassIndex,
    /// Its name and descriptor.
    pub key: &'t str,
    /// False if a weaver or another agent added it. All that follows is then empty.
    pub is_in_file: bool,
    /// Whether it runs on an object that has been constructed.
    pub needs_object: bool,
    pub mentioned_classes: Vec<ClassIndex>,
    /// The classes whose static fields it may read, by name or by reflection.
    pub reads_statics_of: Vec<ClassIndex>,
    pub read_fields: Vec<Field>,
    /// The fields in which it may leave something for a later test.
    pub filled_fields: Vec<Field>,
    pub may_read_files: bool,
    pub deserialises: bool,
    /// Its string constants.
    pub texts: Vec<String>,
    pub calls: Vec<Callee>,
}

impl<'t> Method<'t> {
    pub fn new(class: ClassIndex, key: &'t str) -> Self {
        Self {
            class,
            key,
            is_in_file: false,
            needs_object: false,
            mentioned_classes: Vec::new(),
            reads_statics_of: Vec::new(),
            read_fields: Vec::new(),
            filled_fields: Vec::new(),
            may_read_files: false,
            deserialises: false,
            texts: Vec::new(),
            calls: Vec::new(),
        }
    }

    pub fn is_constructor(&self) -> bool {
        self.key.starts_with("<init>")
    }

    /// Adds what the code of `member` refers to. `handles` has the methods that each bootstrap method of the file names.
    pub fn read(
        &mut self,
        member: &Member,
        file: &ClassFile,
        handles: &[Vec<MemberRef>],
        checkout: &Checkout,
    ) {
        let Ok(Some(code)) = Code::of(file, member) else { return };
        self.is_in_file = true;
        self.needs_object = !member.is(access::STATIC) && member.name != b"<init>";
        let mut reader = CodeReader {
            method: self,
            file,
            handles,
            checkout,
            stores_into_container: false,
            loads: Vec::new(),
            stores: Vec::new(),
        };
        reader.mention_all_in(member.descriptor);
        reader.read(&code);
        for classes in [&mut self.mentioned_classes, &mut self.reads_statics_of] {
            classes.sort_unstable();
            classes.dedup();
        }
    }
}

struct FieldLoad<'f> {
    field: Field,
    descriptor: Cow<'f, str>,
}

struct CodeReader<'r, 't> {
    method: &'r mut Method<'t>,
    file: &'r ClassFile<'r>,
    handles: &'r [Vec<MemberRef<'r>>],
    checkout: &'r Checkout,
    /// Whether the code calls one of the [`STORING_METHODS`] of a library.
    stores_into_container: bool,
    loads: Vec<FieldLoad<'r>>,
    /// The static fields that it assigns, and the other fields that it assigns a reference.
    stores: Vec<Field>,
}

impl CodeReader<'_, '_> {
    fn read(&mut self, code: &Code) {
        for handler in &code.handlers {
            self.method.mentioned_classes.extend(self.own_class_at(handler.catch_type));
        }
        for instruction in &code.instructions {
            if let Operand::Constant(index) | Operand::MultiArray { class: index, .. } = instruction.operand {
                self.read_constant(index, instruction.opcode);
            }
        }
        self.method.read_fields.extend(self.loads.iter().map(|load| load.field.clone()));
        // What a static initialiser makes is followed by its own segment.
        if self.method.key != "<clinit>()V" {
            self.note_filled_fields(code);
        }
    }

    /// The class of the project that a name means, or whose array it means.
    fn own_class(&self, name: &ClassName) -> Option<ClassIndex> {
        let class = if name.is_array() { classes_in(name).next()? } else { name.dotted() };
        self.checkout.index_of(&class)
    }

    fn own_class_at(&self, index: u16) -> Option<ClassIndex> {
        self.own_class(self.file.pool.class_name(index).ok()?)
    }

    fn mention_all_in(&mut self, descriptor: &[u8]) {
        let classes = classes_in(descriptor).filter_map(|class| self.checkout.index_of(&class));
        self.method.mentioned_classes.extend(classes);
    }

    fn read_constant(&mut self, index: u16, opcode: u8) {
        let pool = &self.file.pool;
        match pool.get(index) {
            Constant::Class(_) => {
                let class = self.own_class_at(index);
                self.method.mentioned_classes.extend(class);
                if opcode == LDC {
                    self.method.reads_statics_of.extend(class);
                }
            }
            Constant::String(text) => {
                self.method.texts.extend(pool.utf8(text).map(|text| display(text).into()))
            }
            Constant::InvokeDynamic { bootstrap, .. } => {
                if let Ok(call_site) = pool.member(index) {
                    self.mention_all_in(call_site.descriptor);
                }
                for handle in self.handles.get(usize::from(bootstrap)).into_iter().flatten() {
                    self.read_call(handle);
                }
            }
            Constant::Method { .. } | Constant::InterfaceMethod { .. } => {
                let Ok(callee) = pool.member(index) else { return };
                let is_of_library = self.own_class(callee.owner).is_none();
                self.stores_into_container |=
                    is_of_library && STORING_METHODS.contains(&&*display(callee.name));
                self.read_call(&callee);
            }
            Constant::Field { .. } => self.read_field_access(index, opcode),
            _ => {}
        }
    }

    fn read_call(&mut self, callee: &MemberRef) {
        let owner = callee.owner;
        if let Some(class) = self.own_class(owner) {
            self.method.mentioned_classes.push(class);
        } else {
            let name = display(callee.name);
            let is_plain = PLAIN_CLASSES.iter().any(|start| owner.starts_with(start.as_bytes()));
            self.method.may_read_files |= !is_plain || LOADERS.iter().any(|start| name.starts_with(start));
            self.method.deserialises |= DESERIALISERS.contains(&&*name);
        }
        self.method
            .calls
            .push(Callee { class: owner.dotted(), key: method_key(callee.name, callee.descriptor) });
    }

    fn read_field_access(&mut self, index: u16, opcode: u8) {
        let Ok(reference) = self.file.pool.member(index) else { return };
        let Some(class) = self.own_class(reference.owner) else { return };
        let is_static = matches!(opcode, GETSTATIC | PUTSTATIC);
        let field = Field { class, name: display(reference.name).into(), is_static };
        self.method.mentioned_classes.push(class);
        if is_static {
            self.method.reads_statics_of.push(class);
        }
        let is_reference = reference.descriptor.len() > 1;
        if matches!(opcode, GETSTATIC | GETFIELD) {
            self.loads.push(FieldLoad { field, descriptor: display(reference.descriptor) });
        } else if is_static || is_reference {
            self.stores.push(field);
        }
    }

    fn note_filled_fields(&mut self, code: &Code) {
        let has = |opcodes: &[u8]| {
            code.instructions.iter().any(|instruction| opcodes.contains(&instruction.opcode))
        };
        let tests_for_null = has(&[IFNULL, IFNONNULL]);
        for field in &self.stores {
            let is_lazily_initialised = tests_for_null && self.method.read_fields.contains(field);
            if field.is_static || is_lazily_initialised {
                self.method.filled_fields.push(field.clone());
            }
        }
        for FieldLoad { field, descriptor } in &self.loads {
            let is_among = |kinds: &[&str]| kinds.iter().any(|kind| descriptor.ends_with(kind));
            let fills_table = || descriptor.starts_with("[L") && tests_for_null && has(&[AASTORE]);
            let fills_collection = self.stores_into_container && is_among(&COLLECTIONS);
            // An object's lists and arrays are rather its contents than its caches, so those count only if static.
            if is_among(&LAZY_CONTAINERS)
                || self.stores_into_container && is_among(&MAPS)
                || field.is_static && (fills_collection || fills_table())
            {
                self.method.filled_fields.push(field.clone());
            }
        }
    }
}
