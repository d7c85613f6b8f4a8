//! Which fields a framework fills once the constructor has run.

use ducat_classfile::opcode::PUTFIELD;
use ducat_classfile::{ClassFile, Code, Member, access, descriptor, display};

use super::{Annotations, is_injected};
use crate::members::FindClass;
use crate::{Class, idioms};

const BINDS_MEMBER: [&str; 2] = ["Value", "ConfigProperty"];
const BINDS_CLASS: [&str; 3] = ["ConfigurationProperties", "ConfigProperties", "EachProperty"];
const JPA: [&str; 2] = ["jakarta/persistence/", "javax/persistence/"];
const JACKSON: [&str; 2] = ["com/fasterxml/jackson/", "tools/jackson/"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Framework {
    Injection,
    Configuration,
    Jpa,
    Jackson,
}

/// How a field gets a value from outside its class before its methods are used.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Filling {
    /// The framework sets it by reflection.
    Reflection(Framework),
    /// By reflection, or by code that has no definitions of its own: a generated setter or injector, or a test.
    AnyWrite(Framework),
    /// By code whose writes are definitions anyway, such as a setter that someone wrote.
    OwnWrite,
}

impl Framework {
    /// Ends the words "filled by".
    pub fn name(self) -> &'static str {
        match self {
            Self::Injection => "injection",
            Self::Configuration => "configuration",
            Self::Jpa => "JPA",
            Self::Jackson => "Jackson",
        }
    }
}

impl Filling {
    /// The framework, if what it does is a definition of its own.
    pub fn definer(self) -> Option<Framework> {
        match self {
            Self::Reflection(framework) | Self::AnyWrite(framework) => Some(framework),
            Self::OwnWrite => None,
        }
    }
}

/// For each field of a class, by its position, how it is filled.
pub fn fillings(class: &Class, find_class: FindClass) -> Vec<Option<Filling>> {
    let filled = FilledClass::of(class, find_class);
    class.file.fields.iter().map(|field| filled.filling_of(field)).collect()
}

/// Whether a framework that fills a field never puts `null` there.
pub fn fills_no_null<'a>(framework: Framework, file: &ClassFile<'a>, field: &Member<'a>) -> bool {
    let annotations = Annotations::among(&field.attributes, file);
    let is_reference = field.descriptor.starts_with(b"L") || field.descriptor.starts_with(b"[");
    is_reference
        && match framework {
            // What is optional and absent keeps its default value.
            Framework::Injection => !annotations.has(&["Nullable"]),
            Framework::Jpa => {
                annotations.has(&["Id", "EmbeddedId", "OneToMany", "ManyToMany", "ElementCollection"])
            }
            Framework::Configuration | Framework::Jackson => false,
        }
}

/// What the annotations of a class say of all its fields.
struct FilledClass<'c, 'a> {
    class: &'c Class<'a>,
    is_configuration: bool,
    is_entity: bool,
    /// Whether JPA uses its getters and setters, and not its fields.
    has_property_access: bool,
    /// Whether Jackson makes its objects empty, and then fills them.
    is_deserialised: bool,
}

impl<'c, 'a> FilledClass<'c, 'a> {
    fn of(class: &'c Class<'a>, find_class: FindClass) -> Self {
        let file = &class.file;
        let own = Annotations::among(&file.attributes, file);
        let of_members = |members: &[Member<'a>]| -> Vec<_> {
            members.iter().map(|member| Annotations::among(&member.attributes, file)).collect()
        };
        let of_fields = of_members(&file.fields);
        let of_methods = of_members(&file.methods);
        let maps = |member: &Annotations| {
            let names = member.in_packages(&JPA);
            let is_callback = |name: &str| name.starts_with("Pre") || name.starts_with("Post");
            names.simple_names().any(|name| name != "Transient" && !is_callback(&name))
        };
        let mut all = [&own].into_iter().chain(&of_fields).chain(&of_methods);
        Self {
            class,
            is_configuration: own.has(&BINDS_CLASS) || is_nested_in_configuration(file, find_class),
            is_entity: own.in_packages(&JPA).has(&["Entity", "MappedSuperclass", "Embeddable"]),
            has_property_access: of_methods.iter().any(maps) && !of_fields.iter().any(maps),
            is_deserialised: all.any(|annotations| !annotations.in_packages(&JACKSON).is_empty())
                && file.method(b"<init>", b"()V").is_some()
                && !of_methods.iter().any(|method| method.has(&["JsonCreator"])),
        }
    }

    fn filling_of(&self, field: &Member<'a>) -> Option<Filling> {
        let file = &self.class.file;
        if field.is(access::STATIC) || file.super_name == b"java/lang/Record" {
            return None;
        }
        if let Some(framework) = self.injector_of(field) {
            return Some(Filling::AnyWrite(framework));
        }
        for method in file.methods.iter().filter(|method| !method.name.starts_with(b"<")) {
            if let Some(framework) = self.injector_of(method)
                && self.writes(method, field)
            {
                return Some(self.through(method, framework));
            }
        }
        let by_class = if field.is(access::FINAL) { None } else { self.filling_by_class(field) };
        // Kotlin throws if it reads the default value.
        by_class.or(self.class.metadata.is_lateinit(field).then_some(Filling::OwnWrite))
    }

    fn filling_by_class(&self, field: &Member<'a>) -> Option<Filling> {
        let file = &self.class.file;
        let setter = self.accessor(field, &["set"], 1);
        if self.is_configuration {
            return Some(self.through(setter?, Framework::Configuration));
        }
        if field.is(access::TRANSIENT) {
            return None;
        }
        let getter = self.accessor(field, &["get", "is"], 0);
        let members = [Some(field), getter, setter].into_iter().flatten();
        let annotations: Vec<_> =
            members.map(|member| Annotations::among(&member.attributes, file)).collect();
        let has = |name| annotations.iter().any(|member| member.has(&[name]));
        if self.is_entity && !has("Transient") {
            return match setter {
                _ if !self.has_property_access => Some(Filling::Reflection(Framework::Jpa)),
                Some(setter) => Some(self.through(setter, Framework::Jpa)),
                None => None,
            };
        }
        if !self.is_deserialised || has("JsonIgnore") {
            return None;
        }
        if let Some(setter) = setter {
            return Some(self.through(setter, Framework::Jackson));
        }
        let is_property = field.is(access::PUBLIC)
            || getter.is_some_and(|getter| getter.is(access::PUBLIC))
            || annotations.iter().any(|member| !member.in_packages(&JACKSON).is_empty());
        is_property.then_some(Filling::Reflection(Framework::Jackson))
    }

    /// The framework that an annotation on a field or a method calls for.
    fn injector_of(&self, member: &Member<'a>) -> Option<Framework> {
        let annotations = Annotations::among(&member.attributes, &self.class.file);
        if annotations.has(&BINDS_MEMBER) || annotations.in_packages(&["io/micronaut/"]).has(&["Property"]) {
            return Some(Framework::Configuration);
        }
        is_injected(&self.class.file, member).then_some(Framework::Injection)
    }

    fn through(&self, setter: &Member<'a>, framework: Framework) -> Filling {
        if idioms::is_generated_method(self.class, setter) {
            Filling::AnyWrite(framework)
        } else {
            Filling::OwnWrite
        }
    }

    /// A getter or a setter, by the names of JavaBeans. Kotlin's setter for `isOpen` is `setOpen`.
    fn accessor(&self, field: &Member, prefixes: &[&str], parameters: usize) -> Option<&'c Member<'a>> {
        let property = display(field.name);
        let names_it = |rest: &str| rest.eq_ignore_ascii_case(&property) || format!("is{rest}") == property;
        self.class.file.methods.iter().find(|method| {
            let name = display(method.name);
            prefixes.iter().filter_map(|prefix| name.strip_prefix(prefix)).any(names_it)
                && !method.is(access::STATIC | access::BRIDGE)
                && descriptor::parameters(method.descriptor).len() == parameters
        })
    }

    fn writes(&self, method: &Member<'a>, field: &Member) -> bool {
        let file = &self.class.file;
        let Ok(Some(code)) = Code::of(file, method) else { return false };
        let writes = code.instructions.iter().filter(|instruction| instruction.opcode == PUTFIELD);
        let mut written = writes.filter_map(|write| file.pool.member(write.constant_index()?).ok());
        written.any(|written| written.owner == file.name && written.name == field.name)
    }
}

/// Groups of properties are nested classes, which need no annotation.
fn is_nested_in_configuration(file: &ClassFile, find_class: FindClass) -> bool {
    let name = file.name.internal();
    name.match_indices('$').filter_map(|(end, _)| find_class(&name[..end])).any(|bytes| {
        ClassFile::parse(&bytes)
            .is_ok_and(|outer| Annotations::among(&outer.attributes, &outer).has(&BINDS_CLASS))
    })
}
