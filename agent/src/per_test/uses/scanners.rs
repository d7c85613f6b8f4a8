//! Recognises the frameworks that read class files only for their declarations, as in a scan for components.
//!
//! Any other reader, such as a test of the architecture, may depend on the code too.

use std::collections::BTreeSet;
use std::path::{MAIN_SEPARATOR, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use ducat_collector::Touch;

use crate::jni::Jni;
use crate::jvmti::Jvmti;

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

fn is_scanner(class: &[u8]) -> bool {
    PACKAGES.iter().any(|package| class.starts_with(package))
}

impl Scanners {
    pub fn notice(&self, loading: &[u8]) {
        if is_scanner(loading) {
            self.has_any_loaded.store(true, Ordering::Relaxed);
        }
    }

    /// Whether a touch on the current thread is that of a class file by a scanner.
    pub fn is_scan(&self, jni: Jni, jvmti: Jvmti, touch: &Touch) -> bool {
        let is_class_file = match touch {
            Touch::Read(path) => path.extension().is_some_and(|it| it == "class"),
            Touch::Resource(name) => name.ends_with(".class"),
            _ => false,
        };
        is_class_file
            && self.has_any_loaded.load(Ordering::Relaxed)
            && jvmti.calling_classes(jni, DEPTH).iter().any(|class| is_scanner(class))
    }
}

/// A file that is not on the class path stays one that was read.
pub fn as_scan(touch: Touch, class_path: &BTreeSet<PathBuf>) -> Touch {
    let name = match &touch {
        Touch::Resource(name) => Some(name.clone()),
        Touch::Read(path) => {
            let root = path.ancestors().find(|folder| class_path.contains(*folder));
            root.and_then(|root| Some(path.strip_prefix(root).ok()?.to_str()?.replace(MAIN_SEPARATOR, "/")))
        }
        _ => None,
    };
    name.map_or(touch, Touch::Scanned)
}
