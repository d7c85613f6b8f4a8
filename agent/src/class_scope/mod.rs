//! What class scope adds to the agent: the shadows of fields, and the code that ends a definition.

mod jdk;
mod ledger;
mod natives;

pub use jdk::prepare;

use std::sync::{Mutex, OnceLock};

use ducat_classfile::{ClassFile, Constant, display};
use ducat_instrumenter::{
    Catalog, Extras, Instrumented, Surroundings, Wiring, instrument_in, instrument_outsider,
    instrument_with_relations, with_clones_erased,
};
use ducat_project::{ClassIndex, Selection};

use ledger::Ledger;

/// Set once the JDK hides shadows. Without that, no class gets any.
static CLASS_SCOPE: OnceLock<ClassScope> = OnceLock::new();

pub struct ClassScope {
    jvmti: crate::jvmti::Jvmti,
    catalog: Catalog,
    pub ledger: Mutex<Ledger>,
}

/// What the agent knows of the project's files.
pub struct Files<'f> {
    pub index: &'f Mutex<ClassIndex>,
    pub selection: &'f Selection,
}

impl Files<'_> {
    pub fn measured(&self, name: &str) -> Option<Vec<u8>> {
        let found = self.index.lock().ok()?.find(name).into_iter().next()?;
        self.selection.has(&name.replace('/', ".")).then_some(found.bytes)
    }

    /// Whether a class names one in a package of the project. No other can write a field of the project.
    fn is_near(&self, class: &ClassFile) -> bool {
        let classes = class.pool.iter().filter(|(_, constant)| matches!(constant, Constant::Class(_)));
        let mut names = classes.filter_map(|(index, _)| class.pool.class_name(index).ok());
        let is_foreign = |name: &[u8]| name.starts_with(b"java/") || name.starts_with(b"[");
        self.index.lock().is_ok_and(|mut index| {
            names.any(|name| !is_foreign(name) && index.has_package_of(&display(name)))
        })
    }
}

impl ClassScope {
    pub fn get() -> Option<&'static Self> {
        CLASS_SCOPE.get()
    }

    /// `is_own` is false for a class that is probed only for the code that was inlined into it.
    pub fn instrument(
        &self,
        bytes: &[u8],
        extras: &Extras,
        files: &Files,
        is_own: bool,
        has_relations: bool,
    ) -> ducat_instrumenter::Result<(Instrumented, Wiring)> {
        let find_class = &|name: &str| files.measured(name);
        let surroundings = Surroundings { catalog: &self.catalog, find_class, is_measured: is_own };
        if has_relations {
            instrument_with_relations(bytes, extras, Some(&surroundings))
        } else {
            instrument_in(bytes, extras, &surroundings)
        }
    }

    /// For a class that is not measured. `None` if it can stay as it is.
    pub fn rewrite_outsider(&self, bytes: &[u8], files: &Files) -> Option<(Vec<u8>, u16, Wiring)> {
        let class = ClassFile::parse(bytes).ok()?;
        if !files.is_near(&class) {
            return Some((with_clones_erased(&class)?, 0, Wiring::default()));
        }
        let find_class = &|name: &str| files.measured(name);
        let surroundings = Surroundings { catalog: &self.catalog, find_class, is_measured: false };
        let (rewritten, wiring) = instrument_outsider(bytes, &surroundings).ok()?;
        (rewritten.bytes != bytes).then_some((rewritten.bytes, rewritten.table.sites, wiring))
    }
}
