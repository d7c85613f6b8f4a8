//! Recognises the frameworks that read class files only for their declarations, as in a scan for components.
//!
//! Any other reader, such as a test of the architecture, may depend on the code too.

use std::collections::BTreeSet;
use std::path::{MAIN_SEPARATOR, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use ducat_classfile::ClassName;
use ducat_data::RuntimeAccess;
use jni::JNIEnv;

use crate::jvm::jvmti::Jvmti;

const PACKAGES: [&[u8]; 4] = [
    b"org/springframework/core/type/classreading/",
    b"org/springframework/data/type/classreading/",
    b"org/hibernate/boot/archive/",
    b"net/bytebuddy/pool/",
];

/// A scanner is this close to the call that opens the file.
const DEPTH: u8 = 24;

#[derive(Default)]
pub struct Scanners {
    /// Until then, no stack needs a look.
    has_any_loaded: AtomicBool,
}

fn is_scanner(class: &ClassName) -> bool {
    PACKAGES.iter().any(|package| class.as_bytes().starts_with(package))
}

impl Scanners {
    pub fn notice(&self, loading: &ClassName) {
        if is_scanner(loading) {
            self.has_any_loaded.store(true, Ordering::Relaxed);
        }
    }

    /// Whether an access on the current thread is that of a class file by a scanner.
    pub fn is_scan(&self, env: &mut JNIEnv, jvmti: Jvmti, access: &RuntimeAccess) -> bool {
        let is_class_file = match access {
            RuntimeAccess::Read(path) => path.extension().is_some_and(|extension| extension == "class"),
            RuntimeAccess::Resource(name) => name.ends_with(".class"),
            _ => false,
        };
        is_class_file
            && self.has_any_loaded.load(Ordering::Relaxed)
            && jvmti.calling_classes(env, DEPTH).iter().any(|class| is_scanner(class))
    }
}

/// Turns an access to a class file into a scan. A file that is not on the class path stays one that was read.
pub fn as_scan(access: RuntimeAccess, class_path: &BTreeSet<PathBuf>) -> RuntimeAccess {
    let name = match &access {
        RuntimeAccess::Resource(name) => Some(name.clone()),
        RuntimeAccess::Read(path) => {
            let root = path.ancestors().find(|folder| class_path.contains(*folder));
            root.and_then(|root| Some(path.strip_prefix(root).ok()?.to_str()?.replace(MAIN_SEPARATOR, "/")))
        }
        _ => None,
    };
    name.map_or(access, RuntimeAccess::Scanned)
}
