//! Gives each class the changes that state scope takes for definitions.
//!
//! They are worked out when a module's first class loads. By then the build has compiled the module, and the
//! JVM knows its libraries. The session keeps the result for the other JVMs.

use std::collections::HashMap;
use std::path::PathBuf;

use ducat_collector::{ClassFile, Note, Record, Session, Wishes};
use ducat_instrumenter::ClassId;
use ducat_method::ClassChanges;
use ducat_program::{ClassPath, Libraries, find_changes};
use ducat_project::{Project, ProjectExt, read_classes};

use crate::measurer::Loading;
use crate::ownership::file_of;

pub struct Changes {
    wishes: Wishes,
    known: HashMap<ClassId, ClassChanges>,
}

impl Changes {
    pub fn new(wishes: Wishes) -> Self {
        Self { wishes, known: HashMap::new() }
    }

    pub fn of(
        &mut self,
        file: &ClassFile,
        session: &Session,
        project: &Project,
        loading: &Loading,
    ) -> Option<ClassChanges> {
        let id = ClassId::of(&file.bytes);
        if !self.known.contains_key(&id) {
            session.share(|shared| {
                self.learn(shared);
                let news = if self.known.contains_key(&id) {
                    Vec::new()
                } else {
                    self.infer(file, project, loading)
                };
                self.learn(&news);
                news
            });
        }
        self.known.get(&id).cloned()
    }

    fn learn(&mut self, records: &[Record]) {
        for record in records {
            if let Record::Changes { class, changes } = record {
                self.known.entry(*class).or_insert_with(|| changes.clone());
            }
        }
    }

    fn infer(&self, file: &ClassFile, project: &Project, loading: &Loading) -> Vec<Record> {
        let is_of_module = |root: &PathBuf| {
            project.module_of(&format!("{}/", project.describe(root))) == project.module_of(&file.origin)
        };
        let (roots, others): (Vec<_>, Vec<_>) = project.class_roots().into_iter().partition(is_of_module);
        let on_disk: Vec<_> =
            roots.iter().filter_map(|root| read_classes(project, root).ok()).flatten().collect();
        let mut own: Vec<&[u8]> = on_disk.iter().map(|class| class.bytes.as_slice()).collect();
        // A weaver may have changed it.
        own.extend((!own.contains(&file.bytes.as_slice())).then_some(file.bytes.as_slice()));

        let mut libraries = libraries_of(loading);
        libraries.class_path.extend(self.wishes.class_path.iter().cloned().chain(others));
        let class_path = ClassPath::new(&own, &[], &libraries);
        let findings = find_changes(&class_path, &self.wishes.overrides);
        let classes = own.iter().map(|bytes| ClassId::of(bytes)).zip(findings.classes);
        let news = classes.filter(|(class, _)| !self.known.contains_key(class));
        let missing = findings.missing.into_iter().map(|class| Record::Note(Note::MissingClass(class)));
        let changes = news.map(|(class, changes)| Record::Changes { class, changes });
        changes.chain(missing).chain([Record::Libraries(class_path.libraries())]).collect()
    }
}

pub fn libraries_of(loading: &Loading) -> Libraries {
    let property = |name| loading.jvmti.system_property(name).filter(|value| !value.is_empty());
    let entries = |name| Vec::from_iter(property(name).iter().flat_map(std::env::split_paths));
    let urls = loading.jni.class_path_of(loading.loader).into_iter().map(|url| PathBuf::from(file_of(&url)));
    // A folder on the module path may hold modules and not be one.
    let modules = entries(c"jdk.module.path").into_iter().flat_map(|path| {
        if path.is_dir() && !path.join("module-info.class").exists() {
            ducat_project::entries_of(&path)
        } else {
            vec![path]
        }
    });
    let class_path = entries(c"java.class.path").into_iter().chain(modules).chain(urls);
    Libraries {
        java_home: property(c"java.home").map(PathBuf::from),
        class_path: class_path.filter_map(|path| std::path::absolute(path).ok()).collect(),
    }
}
