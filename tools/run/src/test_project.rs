//! A small project on disk, for this crate's tests.

use std::fs;
use std::path::PathBuf;

use ducat_data::{ExecutionData, Module, Project, StoredClass};
use tempfile::TempDir;

use crate::{DEFAULT_DATA, Workspace};

const SOURCES: [(&str, &str); 3] = [
    ("main/shop/Cart.java", "package shop; class Cart { class Item {} int twice(int n) { return n + n; } }"),
    ("main/shop/tax/Cart.java", "package shop.tax; class Cart {}"),
    ("test/shop/CartTest.java", "package shop; class CartTest {}"),
];

pub struct TestProject {
    pub workspace: Workspace,
    _folder: TempDir,
}

impl TestProject {
    /// Its stored run says that the build compiles `main` and `test` into `out`.
    pub fn with_shared_output() -> Self {
        let temporary = tempfile::tempdir().unwrap();
        let folder = dunce::canonicalize(temporary.path()).unwrap();
        let workspace = Workspace { data: folder.join(DEFAULT_DATA), folder, ..Workspace::default() };
        let project = Self { workspace, _folder: temporary };
        for (path, text) in SOURCES {
            project.write(path, text);
        }
        for (name, bytes) in ducat_testing::compile(&SOURCES).classes {
            project.write(&format!("out/{}.class", name.replace('.', "/")), bytes);
        }
        let mut run = ExecutionData::default();
        run.project = Project { folder: project.workspace.folder.clone(), ..Project::default() };
        run.project.build.add_module(Module {
            classes: vec!["out".into()],
            other_outputs: vec!["out".into()],
            sources: vec!["main".into()],
            test_sources: vec!["test".into()],
            ..Module::default()
        });
        let store = project.workspace.store();
        store.save(store.stage(&store.lock().unwrap(), &run).unwrap(), &run, Vec::new()).unwrap();
        project
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.workspace.folder.join(path)
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }
}

pub fn names<'c>(classes: impl IntoIterator<Item = &'c StoredClass>) -> Vec<&'c str> {
    classes.into_iter().map(|class| class.name.as_str()).collect()
}
