//! Finds the classes whose calls are recorded: those that the user named, and those of their arguments.
//!
//! A state can only be rebuilt with the objects that a test passed in. So a class of the project is recorded too if a
//! recorded class takes one, with its subtypes. That finds builders as well, since a constructor takes them.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use ducat_classfile::{ClassFile, ClassName, ClassSet, Hierarchy, Subtypes, access, descriptor};
use ducat_data::AgentConfig;
use ducat_project::{ProjectExt, may_name, read_classes};

/// The nearest so many classes of arguments are recorded. Each call on one walks its object twice.
const MAX_ARGUMENT_CLASSES: usize = 40;

/// Why a class is recorded. `DucatStates.java` knows the numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Unwatched = 0,
    Named = 1,
    Argument = 2,
}

/// By their dotted names.
pub struct WatchedClasses {
    roles: BTreeMap<String, Role>,
    /// The watched classes, and the project's classes that they inherit from.
    pub with_supertypes: BTreeSet<String>,
}

impl WatchedClasses {
    pub fn find(config: &AgentConfig) -> Self {
        let project = &config.project;
        let roots = project.class_roots();
        let files: Vec<_> =
            roots.iter().flat_map(|root| read_classes(project, root).unwrap_or_default()).collect();
        let classes = ClassSet::parse(files.iter().map(|file| file.bytes.as_slice()));
        let names: BTreeSet<_> = classes.iter().map(|class| class.name).collect();
        let subtypes = Subtypes::all(&classes, names.iter().copied());

        let is_named = |name: &&ClassName| config.watched.iter().any(|asked| may_name(asked, &name.dotted()));
        let mut queue: VecDeque<_> = names.into_iter().filter(is_named).collect();
        let mut roles: BTreeMap<_, _> = queue.iter().map(|name| (name.dotted(), Role::Named)).collect();
        let limit = roles.len() + MAX_ARGUMENT_CLASSES;
        let mut with_supertypes = BTreeSet::new();
        while let Some(name) = queue.pop_front() {
            for ancestor in classes.ancestors(name).into_iter().filter_map(|name| classes.get(name)) {
                with_supertypes.insert(ancestor.name.dotted());
                for parameter in parameter_classes(ancestor).filter(|name| classes.get(name).is_some()) {
                    for &argument in [parameter].iter().chain(subtypes.of(&parameter)) {
                        let is_new = !roles.contains_key(&argument.dotted());
                        if is_new && roles.len() < limit && classes.get(argument).is_some_and(has_own_objects)
                        {
                            roles.insert(argument.dotted(), Role::Argument);
                            queue.push_back(argument);
                        }
                    }
                }
            }
        }
        Self { roles, with_supertypes }
    }

    pub fn role_of(&self, class: &str) -> Role {
        self.roles.get(class).copied().unwrap_or(Role::Unwatched)
    }
}

/// The classes of the parameters of all constructors, and of the methods that others can call.
fn parameter_classes<'a>(class: &ClassFile<'a>) -> impl Iterator<Item = &'a ClassName> {
    let methods =
        class.methods.iter().filter(|method| method.name == b"<init>" || !method.is(access::PRIVATE));
    methods
        .flat_map(|method| descriptor::parameters(method.descriptor))
        .filter_map(ClassName::from_descriptor)
}

/// An enum's constants are recorded by name.
fn has_own_objects(class: &ClassFile) -> bool {
    !class.is(access::ABSTRACT) && !class.is(access::ENUM)
}
