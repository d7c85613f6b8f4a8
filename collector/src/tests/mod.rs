//! Tests that go from a recorder through a session to the store, in a temporary project and without a JVM.

mod samples;
mod sessions;
mod store;

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use ducat_data::{
    Claim, ClassId, Depth, ExecutionData, Fact, MethodSites, Note, Project, Record, SiteTable, StoredClass,
};
use tempfile::TempDir;

use crate::{Recorder, Session, Store};

/// An empty project, which is deleted afterwards.
struct Checkout(TempDir);

impl Checkout {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), contents).unwrap();
    }

    fn project(&self) -> Project {
        Project { folder: self.0.path().into(), ..Project::default() }
    }

    fn store(&self) -> Store {
        Store::at(self.path(".ducat"))
    }

    /// The session of a run whose ducat has gone.
    fn start_run(&self) -> Session {
        let store = self.store();
        store.start_run(&store.lock().unwrap(), &self.project()).unwrap()
    }
}

/// A build of a class in a module. Its bytes are no class file, which nothing here would notice.
fn class(module: &str, name: &str, build: u8) -> StoredClass {
    StoredClass {
        name: name.into(),
        origin: ducat_data::join(module, &format!("target/classes/{name}.class")),
        mismatch: false,
        inlined_from: Vec::new(),
        bytes: format!("{name} {build}").into_bytes(),
    }
}

fn cart() -> StoredClass {
    class("", "Cart", 1)
}

fn ran(offset: u16) -> Fact {
    Fact::Ran { first: offset, last: offset }
}

/// What a JVM writes as it loads the cart: each probe site from `first_site` on proves one offset from 0 on.
fn cart_with_sites(first_site: u32, sites: u16) -> [Record; 2] {
    let claims = (0..sites).map(|site| Claim { site, mask: 0, fact: ran(site) }).collect();
    let table = SiteTable { sites, methods: vec![MethodSites { method: 0, depth: Depth::Pairs, claims }] };
    [Record::Class(cart()), Record::Sites { class: ClassId::of(&cart().bytes), first_site, table }]
}

/// Stands for a JVM that has reached these offsets of the cart. To drop it is to kill it.
fn jvm(session: &Session, offsets: &[u32]) -> Arc<Recorder> {
    let recorder = Recorder::create(session.folder()).unwrap();
    recorder.write(&cart_with_sites(100, 10)).unwrap();
    for offset in offsets {
        recorder.hit(100 + offset, 1);
    }
    recorder
}

/// The offsets that were reached, in all classes.
fn reached(data: &ExecutionData) -> Vec<u16> {
    let methods = data.classes.values().flat_map(|class| class.methods.iter().flatten());
    let facts = methods.flat_map(|(_, evidence)| &evidence.facts);
    let offsets = facts.filter_map(|entry| match *entry {
        (Fact::Ran { first, .. }, true) => Some(first),
        _ => None,
    });
    offsets.collect()
}

#[track_caller]
fn assert_incomplete(data: &ExecutionData, reason: &str) {
    let notes = Vec::from_iter(&data.notes);
    assert!(matches!(notes[..], [Note::Incomplete(actual)] if actual.contains(reason)), "{notes:?}");
}
