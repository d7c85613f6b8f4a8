//! Where a program starts, and what its callers may use.

use ducat_classfile::{ClassFile, Constant, Member, access, dotted};
use ducat_project::Selection;
use rustc_hash::FxHashSet;

use crate::points_to::program::{Declaration, MethodId, MethodKind, Program};
use crate::points_to::types::{Origin, TypeId};

const TEST_ANNOTATIONS: [&[u8]; 3] = [b"Lorg/junit/", b"Lorg/testng/", b"Lorg/mockito/"];
const SERIALISATION_HOOKS: [&[u8]; 5] =
    [b"writeObject", b"readObject", b"readObjectNoData", b"writeReplace", b"readResolve"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Main,
    /// Whatever it exposes is used. A test class exposes its tests.
    Api,
}

/// What callers may use, besides the public and protected members of public classes.
#[derive(Default)]
pub(in crate::points_to) struct Callers {
    /// They count as public.
    classes: FxHashSet<TypeId>,
    methods: FxHashSet<Declaration>,
    fields: FxHashSet<(TypeId, Vec<u8>)>,
    has_everything: bool,
}

pub(crate) struct Roots {
    pub methods: Vec<MethodId>,
    /// The project has no entry point, so that every method was taken for one.
    pub is_assumed: bool,
}

pub(in crate::points_to) fn is_main(member: &Member) -> bool {
    member.name == b"main"
        && !member.is(access::PRIVATE | access::ABSTRACT)
        && matches!(member.descriptor, b"([Ljava/lang/String;)V" | b"()V")
}

/// `named` are globs of classes. Fails with one that matches none.
pub(crate) fn roots(program: &mut Program, named: &[String]) -> Result<Roots, String> {
    let project = program.types.project_subtypes(TypeId::OBJECT).to_vec();
    let beside = program.class_path.classes_in_folders();
    let mut beside: Vec<_> = beside.iter().map(|name| program.types.named(name.as_bytes())).collect();
    beside.retain(|&class| program.types[class].origin == Origin::Library);
    beside.sort_by_key(|&class| program.types[class].name);
    let mut entries = Vec::new();
    for glob in named {
        let selection = Selection::of_names(&[glob]);
        let before = entries.len();
        let matching =
            project.iter().chain(&beside).filter(|&&it| selection.has(&dotted(program.types[it].name)));
        let mut matching: Vec<_> = matching.copied().collect();
        // Such as a test in a jar.
        let exact = program.types.named(glob.replace('.', "/").as_bytes());
        matching.extend(Some(exact).filter(|&it| program.types[it].is_analysed()));
        for &class in &matching {
            let is_launched = has_main(program, class);
            entries.extend(is_launched.then_some((class, Role::Main)));
            // A glob takes nested classes along, which are entry points only if they are tests.
            let is_nested =
                program.types[class].name.contains(&b'$') && !glob.contains(['$', '*']) && matching.len() > 1;
            if program.expose_tests(class) || !is_launched && !is_nested {
                program.expose_class(class);
                entries.push((class, Role::Api));
            }
        }
        if entries.len() == before {
            return Err(glob.clone());
        }
    }
    if named.is_empty() {
        entries = program.default_entries(&project, &beside);
    }
    let is_assumed = entries.is_empty();
    if is_assumed {
        program.callers.has_everything = true;
        entries.extend(project.iter().map(|&class| (class, Role::Api)));
    }
    let methods = entries.into_iter().map(|(class, role)| program.methods.id(MethodKind::Entry(class, role)));
    Ok(Roots { methods: methods.collect(), is_assumed })
}

fn has_main(program: &Program, class: TypeId) -> bool {
    let is_launched =
        |it: &Member| is_main(it) && (it.is(access::STATIC) || program.types[class].is_concrete());
    program.declarations(class).any(|it| is_launched(it.1))
}

fn is_for_tests<'a>(file: &ClassFile<'a>, member: &Member<'a>) -> bool {
    let annotations = file.annotations(&member.attributes);
    annotations.iter().any(|it| TEST_ANNOTATIONS.iter().any(|start| it.starts_with(start)))
}

impl<'a> Program<'a> {
    fn default_entries(&mut self, project: &[TypeId], beside: &[TypeId]) -> Vec<(TypeId, Role)> {
        let mut used: FxHashSet<_> =
            beside.iter().flat_map(|&class| self.expose_what_is_named_by(class)).collect();
        let files = project.iter().filter_map(|&class| self.types[class].file);
        let named: FxHashSet<_> = files
            .flat_map(|file| {
                file.pool
                    .iter()
                    .filter_map(|(at, _)| file.pool.class_name(at).ok().filter(|&it| it != file.name))
            })
            .collect();
        let mut entries = Vec::new();
        for &class in project {
            let is_launched = has_main(self, class);
            entries.extend(is_launched.then_some((class, Role::Main)));
            // Only a framework can be the user of a class that no other names.
            let is_open = |it: &Member| it.is(access::PUBLIC) && !is_main(it);
            let is_orphan = !is_launched
                && !named.contains(self.types[class].name)
                && self.declarations(class).any(|it| is_open(it.1));
            if self.expose_tests(class) || is_orphan && !self.types[class].is(access::PUBLIC) {
                self.expose_class(class);
                used.insert(class);
            }
            if used.contains(&class) || self.types[class].is(access::PUBLIC) {
                entries.push((class, Role::Api));
            }
        }
        entries
    }

    fn expose_class(&mut self, class: TypeId) {
        self.callers.classes.insert(class);
        let constructors =
            self.declarations(class).filter(|(_, it)| it.name == b"<init>" && !it.is(access::PRIVATE));
        self.callers.methods.extend(constructors.map(|it| it.0));
    }

    /// Exposes what JUnit or TestNG would call on a class, and returns whether it has tests.
    fn expose_tests(&mut self, class: TypeId) -> bool {
        let mut has_tests = self.types.extends(class, "junit/framework/TestCase");
        let mut called = Vec::new();
        for &owner in self.types[class].supertypes.iter().filter(|&&it| self.types[it].is_analysed()) {
            let Some(file) = self.types[owner].file else { continue };
            has_tests |= file.annotations(&file.attributes).contains(&&b"Lorg/testng/annotations/Test;"[..]);
            for (declaration, member) in self.declarations(owner) {
                let is_marked = is_for_tests(file, member);
                let gives_arguments = member.is(access::STATIC)
                    && member.descriptor.starts_with(b"()")
                    && member.descriptor.ends_with(b";");
                has_tests |= is_marked;
                called.extend((is_marked || gives_arguments).then_some(declaration));
            }
        }
        if has_tests {
            self.callers.methods.extend(called);
        }
        has_tests
    }

    /// Tests and other modules also use what is not public. Returns the classes of those members.
    fn expose_what_is_named_by(&mut self, caller: TypeId) -> Vec<TypeId> {
        let (Some(file), mut classes) = (self.types[caller].file, Vec::new()) else { return Vec::new() };
        for (at, constant) in file.pool.iter() {
            let is_field = matches!(constant, Constant::Field { .. });
            let is_member =
                is_field || matches!(constant, Constant::Method { .. } | Constant::InterfaceMethod { .. });
            let Some(member) =
                file.pool.member(at).ok().filter(|it| is_member && !it.owner.starts_with(b"java/"))
            else {
                continue;
            };
            let owner = self.types.named(member.owner);
            if is_field {
                let home = self.field_home(owner, member.name);
                self.callers.fields.insert((home, member.name.into()));
                classes.push(home);
            } else if let Ok(found) = self.resolve(owner, member.name, member.descriptor)
                && self.types[found.class].origin == Origin::Project
            {
                self.callers.methods.insert(found);
                classes.push(found.class);
            }
        }
        classes
    }

    fn is_open_to_callers(&self, class: TypeId, member: &Member) -> bool {
        let is_public = self.types[class].is(access::PUBLIC)
            || self.callers.classes.contains(&class)
            // Its methods may implement those of the missing class.
            || self.types[class].supertypes.iter().any(|&it| self.types[it].origin == Origin::Missing)
            // A public subclass passes them on.
            || member.name != b"<init>" && self.types.project_subtypes(class).iter().any(|&it| self.types[it].is(access::PUBLIC));
        is_public && member.is(access::PUBLIC | access::PROTECTED)
    }

    pub(in crate::points_to) fn is_exposed(&self, method: Declaration) -> bool {
        let member = self.member(method);
        self.callers.methods.contains(&method)
            || self.is_open_to_callers(method.class, member)
            || SERIALISATION_HOOKS.contains(&member.name)
                && self.types.extends(method.class, "java/io/Serializable")
            || self.callers.has_everything
                && self.types[method.class].origin == Origin::Project
                && member.name != b"<clinit>"
    }

    pub fn is_field_exposed(&self, class: TypeId, field: &Member<'a>) -> bool {
        self.is_open_to_callers(class, field)
            || self.callers.fields.contains(&(class, field.name.into()))
            || self.types[class].file.is_some_and(|file| is_for_tests(file, field))
    }
}
