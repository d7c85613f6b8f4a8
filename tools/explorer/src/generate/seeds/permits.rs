//! Says which of a test's calls and texts a seed may have. The search will change their arguments at random.

use ducat_classfile::{package_of, without_package};
use ducat_data::StoredClass;
use rustc_hash::FxHashSet;

use crate::Explorer;
use crate::subject::Subject;
use crate::values::uses_files;

/// The JDK's classes of these names only hold values.
const OF_JAVA_LANG: &str = "Object String StringBuilder StringBuffer CharSequence Iterable Boolean Byte Character Short \
    Integer Long Float Double Number";
const OF_JAVA_IO: &str = "Reader Writer StringReader StringWriter CharArrayReader CharArrayWriter BufferedReader \
    BufferedWriter InputStreamReader OutputStreamWriter ByteArrayInputStream ByteArrayOutputStream";

/// All others in `java.util` do.
const NOT_OF_JAVA_UTIL: &str = "Formatter Scanner Timer ServiceLoader ResourceBundle Random";

/// These change the JVM, or give something else each time.
const METHODS: [&str; 5] = ["main", "setDefault", "now", "randomUUID", "wait"];

pub struct Permits {
    /// The classes of the project and of its tests.
    own: FxHashSet<String>,
    /// Those of them that use files or processes.
    using_files: FxHashSet<String>,
    project_uses_files: bool,
}

impl Permits {
    pub fn of(subject: &Subject, test_files: &[StoredClass]) -> Self {
        let files = || subject.files.iter().chain(test_files);
        let using_files: FxHashSet<_> =
            files().filter(|file| uses_files(&file.bytes)).map(|file| file.name.clone()).collect();
        Self {
            own: files().map(|file| file.name.clone()).collect(),
            project_uses_files: subject.files.iter().any(|file| using_files.contains(&file.name)),
            using_files,
        }
    }

    /// Whether a method or a constant may be used. No library's may, since nothing is known of what it does.
    pub fn allows_member(&self, class: &str, name: &str, descriptor: &str, explorer: &Explorer) -> bool {
        let is_among = |names: &str| names.split(' ').any(|name| name == without_package(class));
        !METHODS.contains(&name)
            && match package_of(class) {
                _ if self.using_files.contains(class) => {
                    explorer.guards_files() && explorer.project_classes.has(class)
                }
                "java.lang" => is_among(OF_JAVA_LANG),
                "java.io" if is_among("PrintWriter") => {
                    name != "<init>" || descriptor.starts_with("(Ljava/io/Writer;")
                }
                "java.io" => is_among(OF_JAVA_IO),
                "java.util" => !is_among(NOT_OF_JAVA_UTIL),
                "java.math" | "java.text" | "java.time" | "java.nio.charset" => true,
                _ => self.own.contains(class),
            }
    }

    /// A text that looks like a path passes only if no class of the project uses files. A URL never does.
    pub fn allows_text(&self, text: &str, explorer: &Explorer) -> bool {
        explorer.is_harmless(text) || !self.project_uses_files && !text.contains(":/")
    }
}
