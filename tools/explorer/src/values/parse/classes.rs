//! Finds the class that a name in a value means.

use ducat_project::may_name;

use crate::types::TypeId;
use crate::{Explorer, Result};

/// The packages whose classes need not be qualified.
const IMPORTED: [&str; 6] =
    ["java.lang.", "java.util.", "java.io.", "java.math.", "java.time.", "java.util.function."];

impl Explorer {
    /// Finds a type by a name that may lack its package. Of several classes of the project or its tests, a full name
    /// wins, and then the one nearest to the subject.
    pub(in crate::values) fn find_class(&mut self, name: &str) -> Result<Option<TypeId>> {
        if let Some(element) = name.trim_end().strip_suffix("[]") {
            let element = self.find_class(element.trim_end())?;
            return Ok(element.map(|element| self.executor.types.array_of(element)));
        }
        let classes = self.project_classes.names().chain(&self.subject.test_classes);
        let common_start = |class: &str| {
            class.bytes().zip(self.subject.class.bytes()).take_while(|(one, other)| one == other).count()
        };
        let best = classes
            .filter(|class| may_name(name, class))
            .max_by_key(|class| (may_name(class, name), common_start(class)));
        let Some(best) = best else { return self.find_qualified_or_jdk(name) };
        let class = self.executor.types.id(best);
        self.describe(class)?;
        Ok(Some(class))
    }

    /// Finds a class by its full name, or one of the JDK's usual packages by its simple name.
    pub(super) fn find_qualified_or_jdk(&mut self, name: &str) -> Result<Option<TypeId>> {
        let name = binary_name(name);
        for package in [""].iter().chain(&IMPORTED) {
            let class = self.executor.types.id(&format!("{package}{name}"));
            if self.describe(class)?.problem.is_none() {
                return Ok(Some(class));
            }
        }
        Ok(None)
    }
}

/// `java.util.Map$Entry` of `java.util.Map.Entry`. The names of packages are taken to start in lower case.
fn binary_name(name: &str) -> String {
    let packages = name.split_inclusive('.').take_while(|part| part.starts_with(char::is_lowercase));
    let (package, classes) = name.split_at(packages.map(str::len).sum());
    format!("{package}{}", classes.replace('.', "$"))
}
