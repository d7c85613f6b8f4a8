//! The names of a site's packages, classes, methods and other pages. The search and each scope's tables share one list.

use ducat_classfile::{descriptor, display};
use ducat_coverage::wording::parameter_types;
use ducat_coverage::{ClassReport, MethodReport};
use ducat_data::ClassId;
use ducat_text::printable;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::page::{Page, Stem};
use super::table::{module_of, package_of};

/// Serialises as `assets/types.js` has it.
#[derive(Default, Serialize)]
pub(super) struct Names {
    /// Each is a module and a package in it.
    packages: Vec<(String, String)>,
    classes: Vec<NamedClass>,
    /// Each is a kind, a name and a file.
    pages: Vec<(&'static str, String, String)>,
    #[serde(skip)]
    package_numbers: FxHashMap<(String, String), usize>,
    #[serde(skip)]
    class_numbers: FxHashMap<ClassId, usize>,
    /// By a class and a position in its class file.
    #[serde(skip)]
    method_numbers: FxHashMap<(ClassId, usize), usize>,
}

#[derive(Serialize)]
struct NamedClass {
    name: String,
    package: usize,
    stem: Stem,
    #[serde(skip)]
    methods: Vec<String>,
}

impl Names {
    pub const FILE: &str = "names.js";
    /// A large project has ten times as many methods as classes, so these load only for a search.
    pub const METHODS_FILE: &str = "method-names.js";

    /// Adds the classes and the methods that no earlier scope had.
    pub fn add(&mut self, pages: &[Page]) {
        for page in pages {
            for class in &page.classes {
                let number = self.add_class(class, &page.stem);
                let is_known =
                    |method: &MethodReport| self.method_numbers.contains_key(&(class.id, method.index));
                if class.methods.iter().all(is_known) {
                    continue;
                }
                let known = &mut self.classes[number].methods;
                for (method, name) in class.methods.iter().zip(of_methods(class)) {
                    self.method_numbers.entry((class.id, method.index)).or_insert_with(|| {
                        known.push(name);
                        known.len() - 1
                    });
                }
            }
        }
    }

    /// Lets the search find a page that is no source's.
    pub fn add_page(&mut self, kind: &'static str, name: &str, file: String) {
        self.pages.push((kind, printable(name), file));
    }

    pub fn number_of_package(&self, class: &ClassReport) -> usize {
        self.classes[self.number_of_class(class)].package
    }

    pub fn number_of_class(&self, class: &ClassReport) -> usize {
        self.class_numbers[&class.id]
    }

    /// The names of each class's methods.
    pub fn methods(&self) -> Vec<&[String]> {
        self.classes.iter().map(|class| class.methods.as_slice()).collect()
    }

    /// As in `price(int)`.
    pub fn within_class(&self, class: &ClassReport, method: &MethodReport) -> &str {
        &self.classes[self.number_of_class(class)].methods[self.method_numbers[&(class.id, method.index)]]
    }

    /// As in `Cart.price(int)`.
    pub fn of_method(&self, class: &ClassReport, method: &MethodReport) -> String {
        format!("{}.{}", self.classes[self.number_of_class(class)].name, self.within_class(class, method))
    }

    fn add_class(&mut self, class: &ClassReport, stem: &Stem) -> usize {
        *self.class_numbers.entry(class.id).or_insert_with(|| {
            let place = (module_of(class), package_of(class));
            let package = *self.package_numbers.entry(place.clone()).or_insert_with(|| {
                self.packages.push(place);
                self.packages.len() - 1
            });
            self.classes.push(NamedClass {
                name: of_class(class),
                package,
                stem: stem.clone(),
                methods: Vec::new(),
            });
            self.classes.len() - 1
        })
    }
}

pub(super) fn of_class(class: &ClassReport) -> String {
    printable(&crate::simple_name(class))
}

/// A name for each method of a class that no other has, as in `price(int, Map)`.
pub(super) fn of_methods(class: &ClassReport) -> Vec<String> {
    let call = |method: &MethodReport, types: Vec<String>| {
        let part = if method.is_for_defaults { " defaults" } else { "" };
        printable(&format!("{}({}){part}", method.name, types.join(", ")))
    };
    let plain = |method: &MethodReport| call(method, parameter_types(method));
    distinct(
        &class.methods,
        &[
            &plain,
            &|method| call(method, qualified_types(&method.written_descriptor)),
            &|method| format!("{} at line {}", plain(method), method.line),
            &|method| format!("{} no. {}", plain(method), method.index + 1),
        ],
    )
}

/// The parameter types of a descriptor with their packages, as in `java.sql.Date[]`.
fn qualified_types(method_descriptor: &str) -> Vec<String> {
    let bytes = method_descriptor.as_bytes();
    let qualify = |(parameter, simple): (&[u8], String)| {
        let parameter = display(parameter);
        let Some(class) = parameter.trim_start_matches('[').strip_prefix('L') else { return simple };
        let outer = class.rfind(['/', '$']).map_or("", |end| &class[..=end]);
        outer.replace(['/', '$'], ".") + &simple
    };
    descriptor::parameters(bytes).into_iter().zip(descriptor::parameter_names(bytes)).map(qualify).collect()
}

/// Names each item in the first of some ways in which it has no namesake, or else in the last.
fn distinct<T>(items: &[T], ways: &[&dyn Fn(&T) -> String]) -> Vec<String> {
    let mut names = vec![String::new(); items.len()];
    let mut open = Vec::from_iter(0..items.len());
    for way in ways {
        let mut counts = FxHashMap::<String, usize>::default();
        for &item in &open {
            names[item] = way(&items[item]);
            *counts.entry(names[item].clone()).or_default() += 1;
        }
        open.retain(|&item| counts[&names[item]] > 1);
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_namesakes_get_longer_names() {
        let names = distinct(
            &["a1x", "b1x", "b2x", "b2y"],
            &[&|it| it[..1].into(), &|it| it[..2].into(), &|it| it.to_string()],
        );
        assert_eq!(names, ["a", "b1", "b2x", "b2y"]);
    }

    #[test]
    fn a_qualified_type_has_its_package_and_its_outer_class() {
        let types = qualified_types("([Ljava/sql/Date;JLjava/util/Map$Entry;LTop;)V");
        assert_eq!(types, ["java.sql.Date[]", "long", "java.util.Map.Entry", "Top"]);
    }
}
