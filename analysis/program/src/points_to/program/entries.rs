//! Finds where a program starts: at `main` methods, at tests, at all that a library exposes, and at the beans that a
//! container makes.

use ducat_classfile::{ClassName, ClassNameBuf, Constant, Member, access};
use ducat_method::{Class, frameworks};
use ducat_project::Selection;
use rustc_hash::{FxHashMap, FxHashSet};

use super::callers::has_test_annotation;
use super::tables::Program;
use crate::AnalysisError;
use crate::points_to::ir::{EntryKind, MethodId, MethodKind, Provenance, TypeId};

pub(crate) struct EntryPoints {
    pub methods: Vec<MethodId>,
    /// Whether the project has no entry point, so that every method was taken for one.
    pub is_assumed: bool,
}

impl EntryPoints {
    /// Takes the classes that `globs` match or, with no glob, all that can be entry points. It also tells the
    /// program what their callers may use.
    pub fn find(program: &mut Program, globs: &[String]) -> Result<Self, AnalysisError> {
        let mut finder = Finder::new(program);
        if globs.is_empty() {
            finder.add_defaults();
        }
        for glob in globs {
            finder.add_matching(glob)?;
        }
        if globs.is_empty() || finder.starts_container() {
            finder.add_beans();
        }
        let Finder { project, mut entries, .. } = finder;
        let is_assumed = entries.is_empty();
        if is_assumed {
            program.callers.call_every_project_method = true;
            entries.extend(project.iter().map(|&class| MethodKind::Entry(class, EntryKind::Api)));
        }
        let mut seen = FxHashSet::default();
        entries.retain(|&entry| seen.insert(entry));
        let methods = entries.into_iter().map(|entry| program.methods.intern(entry)).collect();
        Ok(Self { methods, is_assumed })
    }
}

/// Since Java 25, `main` may also be an instance method, and have no parameter.
pub(crate) fn is_main(member: &Member) -> bool {
    member.name == b"main"
        && !member.is(access::PRIVATE | access::ABSTRACT)
        && matches!(member.descriptor, b"([Ljava/lang/String;)V" | b"()V")
}

struct Finder<'p, 'a> {
    program: &'p mut Program<'a>,
    project: Vec<TypeId>,
    /// The other classes in the folders of the class path, which is where builds keep their tests.
    clients: Vec<TypeId>,
    entries: Vec<MethodKind<'a>>,
}

impl<'p, 'a> Finder<'p, 'a> {
    fn new(program: &'p mut Program<'a>) -> Self {
        let project = program.types.project_classes().to_vec();
        let types = &mut program.types;
        let mut clients: Vec<_> =
            program.class_path.classes_in_folders().iter().map(|name| types.named(name)).collect();
        clients.retain(|&class| types[class].provenance == Provenance::Library);
        clients.sort_by_key(|&class| types[class].name);
        Self { program, project, clients, entries: Vec::new() }
    }

    fn add_matching(&mut self, glob: &String) -> Result<(), AnalysisError> {
        let types = &mut self.program.types;
        let selection = Selection::of_names(&[glob]);
        let candidates = self.project.iter().chain(&self.clients).copied();
        let mut matching: Vec<_> =
            candidates.filter(|&class| selection.has(&types[class].name.dotted())).collect();
        // A class in a jar is not listed, but can be named in full.
        let exact = types.named(&ClassNameBuf::parse(glob));
        if types[exact].is_analysed() {
            matching.push(exact);
        }

        // The name of a class also matches those nested in it, which are entry points only if they are tests.
        let matches_nested_by_accident = !glob.contains(['$', '*']) && matching.len() > 1;
        let count_before = self.entries.len();
        for class in matching {
            let has_main = self.add_main(class);
            let is_accidental = matches_nested_by_accident && self.program.types[class].name.contains(&b'$');
            let has_tests = self.expose_tests(class);
            if has_tests || !(has_main || is_accidental) {
                self.expose_class(class);
                self.entries.push(MethodKind::Entry(class, EntryKind::Api));
            }
        }
        if self.entries.len() == count_before {
            return Err(AnalysisError::UnknownEntry(glob.clone()));
        }
        Ok(())
    }

    fn add_defaults(&mut self) {
        let mut used_by_clients = FxHashSet::default();
        for client in self.clients.clone() {
            self.expose_members_named_by(client, &mut used_by_clients);
        }
        let named = self.classes_named_in_project();
        for class in self.project.clone() {
            let has_main = self.add_main(class);
            let has_tests = self.expose_tests(class);
            let is_public = self.program.types[class].is(access::PUBLIC);
            // Only a framework can be the user of a class that no other names.
            let is_for_framework = !is_public
                && !has_main
                && !named.contains(self.program.types[class].name)
                && self
                    .program
                    .declarations(class)
                    .any(|(_, method)| method.is(access::PUBLIC) && !is_main(method));
            if has_tests || is_for_framework {
                self.expose_class(class);
            }
            if has_tests || is_for_framework || is_public || used_by_clients.contains(&class) {
                self.entries.push(MethodKind::Entry(class, EntryKind::Api));
            }
        }
    }

    fn starts_container(&self) -> bool {
        let types = &self.program.types;
        self.entries.iter().any(|entry| {
            let &MethodKind::Entry(class, _) = entry else { return false };
            let written = types[class].supertypes.iter().filter(|&&supertype| types[supertype].is_analysed());
            written.filter_map(|&supertype| types[supertype].file).any(frameworks::starts_container)
        })
    }

    /// Makes a container one of the callers. It holds the beans and the entities, and passes them wherever they fit.
    fn add_beans(&mut self) {
        let files: FxHashMap<_, _> = (self.project.iter())
            .filter_map(|&class| Some((self.program.types[class].name, self.program.types[class].file?)))
            .collect();
        for class in self.project.clone() {
            let Some(file) = self.program.types[class].file else { continue };
            let has_filled_fields = self.expose_filled_fields(class);
            let is_bean =
                !file.is(access::INTERFACE) && frameworks::is_bean(file, |name| files.get(name).copied());
            if self.program.types.is_repository(class) {
                self.add_bean(class);
                for fragment in self.program.types.fragments_of(class) {
                    self.add_bean(fragment);
                }
            } else if is_bean || has_filled_fields {
                self.add_bean(class);
            }
        }
    }

    fn add_bean(&mut self, class: TypeId) {
        let Some(file) = self.program.types[class].file else { return };
        self.expose_class(class);
        for (declaration, method) in self.program.declarations(class) {
            if frameworks::is_called_by_container(file, method) {
                self.program.callers.methods.insert(declaration);
            }
        }
        self.entries.push(MethodKind::Entry(class, EntryKind::Api));
    }

    /// Returns whether there is any.
    fn expose_filled_fields(&mut self, class: TypeId) -> bool {
        let Some(parsed) = self.program.types[class].file.and_then(|file| Class::parse(file.bytes).ok())
        else {
            return false;
        };
        let fields = parsed.file.fields.iter().zip(frameworks::fillings(&parsed, &|_| None));
        let filled = fields.filter(|(_, filling)| filling.is_some_and(|filling| filling.definer().is_some()));
        let names: Vec<_> = filled.map(|(field, _)| (class, field.name.to_vec())).collect();
        let has_any = !names.is_empty();
        self.program.callers.filled_fields.extend(names);
        has_any
    }

    /// The names that some class of the project has in its constants, apart from its own.
    fn classes_named_in_project(&self) -> FxHashSet<&'a ClassName> {
        let mut named = FxHashSet::default();
        for file in self.project.iter().filter_map(|&class| self.program.types[class].file) {
            let names = file.pool.iter().filter_map(|(index, _)| file.pool.class_name(index).ok());
            named.extend(names.filter(|&name| name != file.name));
        }
        named
    }

    /// Adds a class as an entry point if the JVM can launch it, and returns whether it can.
    fn add_main(&mut self, class: TypeId) -> bool {
        let is_concrete = self.program.types[class].is_concrete();
        let mut methods = self.program.declarations(class);
        let has_main =
            methods.any(|(_, method)| is_main(method) && (method.is(access::STATIC) || is_concrete));
        if has_main {
            self.entries.push(MethodKind::Entry(class, EntryKind::Main));
        }
        has_main
    }

    /// Lets callers treat a class as public, and construct it.
    fn expose_class(&mut self, class: TypeId) {
        self.program.callers.classes.insert(class);
        for (declaration, method) in self.program.declarations(class) {
            if method.name == b"<init>" && !method.is(access::PRIVATE) {
                self.program.callers.methods.insert(declaration);
            }
        }
    }

    /// Exposes what JUnit or TestNG would call on a class, and returns whether it has tests.
    fn expose_tests(&mut self, class: TypeId) -> bool {
        let types = &self.program.types;
        let mut has_tests = types.extends(class, "junit/framework/TestCase");
        let mut called = Vec::new();
        for &owner in types[class].supertypes.iter().filter(|&&owner| types[owner].is_analysed()) {
            let Some(file) = types[owner].file else { continue };
            has_tests |= file.annotations(&file.attributes).contains(&&b"Lorg/testng/annotations/Test;"[..]);
            for (declaration, method) in self.program.declarations(owner) {
                let is_annotated = has_test_annotation(file, method);
                has_tests |= is_annotated;
                if is_annotated || may_provide_test_arguments(method) {
                    called.push(declaration);
                }
            }
        }
        if has_tests {
            self.program.callers.methods.extend(called);
        }
        has_tests
    }

    /// Exposes what a client names, since a test also uses what is not public. Adds the members' classes to `used`.
    fn expose_members_named_by(&mut self, client: TypeId, used: &mut FxHashSet<TypeId>) {
        let program = &mut *self.program;
        let Some(file) = program.types[client].file else { return };
        for (index, constant) in file.pool.iter() {
            let is_field = match constant {
                Constant::Field { .. } => true,
                Constant::Method { .. } | Constant::InterfaceMethod { .. } => false,
                _ => continue,
            };
            let Ok(member) = file.pool.member(index) else { continue };
            if member.owner.starts_with(b"java/") {
                continue;
            }
            let owner = program.types.named(member.owner);
            if is_field {
                let declarer = program.field_declarer(owner, member.name);
                program.callers.fields.insert((declarer, member.name.into()));
                used.insert(declarer);
            } else if let Ok(method) = program.resolve(owner, member.name, member.descriptor)
                && program.types[method.class].is_project()
            {
                program.callers.methods.insert(method);
                used.insert(method.class);
            }
        }
    }
}

/// A parameterised test names the method that gives its arguments only in a string.
fn may_provide_test_arguments(method: &Member) -> bool {
    method.is(access::STATIC) && method.descriptor.starts_with(b"()") && method.descriptor.ends_with(b";")
}
