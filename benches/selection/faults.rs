//! The changes that may fail a test.

use std::fs;
use std::path::{Path, PathBuf};

use ducat_classfile::opcode::*;
use ducat_classfile::{ClassFile, Code, display};
use walkdir::WalkDir;

use crate::suites::Suite;
use crate::support::{Run, files_under};

const SEED: u64 = 1;

/// Each instruction may become the other of its pair, which the verifier accepts in its place.
const SLIPS: [(u8, u8); 14] = [
    (IFEQ, IFNE),
    (IFLT, IFGE),
    (IFGT, IFLE),
    (IF_ICMPEQ, IF_ICMPNE),
    (IF_ICMPLT, IF_ICMPGE),
    (IF_ICMPGT, IF_ICMPLE),
    (IF_ACMPEQ, IF_ACMPNE),
    (IFNULL, IFNONNULL),
    (IADD, ISUB),
    (LADD, LSUB),
    (IMUL, IDIV),
    (IAND, IOR),
    (ISHL, ISHR),
    (ICONST_0, ICONST_1),
];

const NEW_TEST: &str =
    "package seeded; class NewTest { @org.junit.jupiter.api.Test void fails() { throw new Error(); } }";

/// Tests then share their object, and so their fields.
const NEW_SETTING: &str = "junit.jupiter.testinstance.lifecycle.default=per_class";

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Code,
    Test,
    Resource,
    NewFile,
}

/// A file in the project with its contents, or `None` if there is to be no such file.
pub struct Edit(PathBuf, Option<Vec<u8>>);

pub struct Fault {
    pub place: String,
    /// What `select` gets to see.
    pub edit: Edit,
    /// What a build would make of that afterwards.
    pub built: Option<Edit>,
}

/// One instruction of a class file, with what it may become.
struct Slip {
    file: PathBuf,
    position: usize,
    opcode: u8,
    place: String,
}

impl Edit {
    /// Gives the edit that takes this one back.
    pub fn apply(&self, suite: &Suite) -> Self {
        let path = suite.sandbox.folder.join(&self.0);
        let before = Self(self.0.clone(), fs::read(&path).ok());
        match &self.1 {
            Some(bytes) => _ = suite.sandbox.write(&self.0, bytes),
            None => {
                fs::remove_file(&path).unwrap();
                // Only empty folders go.
                for folder in
                    path.ancestors().skip(1).take_while(|ancestor| *ancestor != suite.sandbox.folder)
                {
                    let _ = fs::remove_dir(folder);
                }
            }
        }
        before
    }
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::Code, Self::Test, Self::Resource, Self::NewFile];

    /// In a random order, which is the same each time.
    pub fn faults(self, suite: &Suite) -> Box<dyn Iterator<Item = Fault>> {
        let [main, tests] =
            ["target/classes", "target/test-classes"].map(|folder| suite.sandbox.path(folder));
        match self {
            Self::Code => Box::new(slips_in(&main).map(|slip| slip.written_to(slip.file.clone()))),
            Self::Test => Box::new(slips_in(&tests).map(|slip| slip.written_to(slip.file.clone()))),
            Self::Resource => Box::new(shuffled(damaged_resources(suite))),
            Self::NewFile => {
                // A file of the tests hides the one with its name in the main code.
                let resources = shuffled(resources_in(&main)).take(2).map(|(name, bytes)| {
                    resource("hidden by a new file", "test", &name, Some(first_half(&bytes)))
                });
                let setting =
                    resource("new", "test", Path::new("junit-platform.properties"), Some(NEW_SETTING.into()));
                let classes = slips_in(&main).rev().map(move |slip| {
                    let fault = slip.written_to(tests.join(slip.file.strip_prefix(&main).unwrap()));
                    Fault { place: format!("{}, in a new class that hides it", fault.place), ..fault }
                });
                Box::new([new_test(suite), setting].into_iter().chain(resources).chain(classes))
            }
        }
    }
}

/// Released jars have the main resources only as a build leaves them.
pub fn add_sources_of_resources(suite: &Suite) {
    for (name, bytes) in resources_in(&suite.sandbox.path("target/classes")) {
        suite.sandbox.write(Path::new("src/main/resources").join(name), bytes);
    }
}

fn shuffled<T>(mut items: Vec<T>) -> std::iter::Rev<std::vec::IntoIter<T>> {
    fastrand::Rng::with_seed(SEED).shuffle(&mut items);
    items.into_iter().rev()
}

fn first_half(bytes: &[u8]) -> Vec<u8> {
    bytes[..bytes.len() / 2].into()
}

fn resources_in(folder: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let mut resources = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap) {
        let name = entry.path().strip_prefix(folder).unwrap();
        if entry.file_type().is_file()
            && !name.starts_with("META-INF")
            && name.extension().is_none_or(|extension| extension != "class")
        {
            resources.push((name.into(), fs::read(entry.path()).unwrap()));
        }
    }
    resources
}

/// `set` is `main` or `test`.
fn resource(change: &str, set: &str, name: &Path, bytes: Option<Vec<u8>>) -> Fault {
    let output = if set == "main" { "target/classes" } else { "target/test-classes" };
    Fault {
        place: format!("`{}`, {change}", name.file_name().unwrap().display()),
        edit: Edit(Path::new(&format!("src/{set}/resources")).join(name), bytes.clone()),
        built: Some(Edit(Path::new(output).join(name), bytes)),
    }
}

fn damaged_resources(suite: &Suite) -> Vec<Fault> {
    let mut faults = Vec::new();
    for set in ["main", "test"] {
        let folder = suite.sandbox.path(&format!("src/{set}/resources"));
        for (name, bytes) in if folder.is_dir() { resources_in(&folder) } else { Vec::new() } {
            faults.push(resource("cut in half", set, &name, Some(first_half(&bytes))));
            faults.push(resource("deleted", set, &name, None));
        }
    }
    faults
}

fn new_test(suite: &Suite) -> Fault {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("NewTest.java"), NEW_TEST).unwrap();
    let mut javac = suite.sandbox.tool("javac");
    javac
        .args(["-proc:none", "-cp", &suite.class_path])
        .arg(folder.path().join("NewTest.java"))
        .run()
        .succeeds();
    let class = fs::read(folder.path().join("NewTest.class")).unwrap();
    Fault {
        place: "`NewTest`, new".into(),
        edit: Edit("src/test/java/seeded/NewTest.java".into(), Some(NEW_TEST.into())),
        built: Some(Edit("target/test-classes/seeded/NewTest.class".into(), Some(class))),
    }
}

impl Slip {
    fn written_to(&self, file: PathBuf) -> Fault {
        let mut bytes = fs::read(&self.file).unwrap();
        bytes[self.position] = self.opcode;
        Fault { place: self.place.clone(), edit: Edit(file, Some(bytes)), built: None }
    }
}

/// In every method, static initialisers included, whether or not a test runs it.
fn slips_in(folder: &Path) -> impl DoubleEndedIterator<Item = Slip> + use<> {
    let mut found = Vec::new();
    for file in files_under(folder, "class") {
        let bytes = fs::read(&file).unwrap();
        let class = ClassFile::parse(&bytes).unwrap();
        for method in &class.methods {
            let Some(code) = Code::of(&class, method).unwrap() else { continue };
            for (label, line) in code.lines().into_iter().enumerate().take(code.instructions.len()) {
                let encoded = code.encoded(label);
                let mut slips = SLIPS.iter().flat_map(|&(one, other)| [(one, other), (other, one)]);
                if let Some((_, opcode)) = slips.find(|slip| slip.0 == encoded[0]) {
                    let name = class.name.dotted().replace("org.apache.commons.", "");
                    let place = format!("`{name}.{}:{line}`", display(method.name));
                    found.push(Slip {
                        file: file.clone(),
                        position: class.position_of(encoded),
                        opcode,
                        place,
                    });
                }
            }
        }
    }
    shuffled(found)
}
