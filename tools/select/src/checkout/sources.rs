//! The source files, which tell where the class files are behind.
//!
//! Sources may be in any language of the JVM, so they are read by words and lines, and the answers err towards
//! selecting a test.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use ducat_classfile::{ClassNameBuf, package_of, without_package};
use ducat_data::SourceOutline;
use ducat_project::{ProjectExt, SourceFile};
use ducat_syntax::is_in_word;
use rayon::prelude::*;

use super::class::Class;
use super::classes::{Checkout, ClassIndex};
use super::files::{file_name, has_extension, is_source_code, modified};
use super::hashes::hash_of_file;
use super::layout::Layout;
use super::outline::{edited_methods, outline_of};
use super::test_classes::has_name_of_test;

/// A source file, with the classes that were compiled from it.
pub struct ProjectSource {
    pub path: PathBuf,
    /// Its path from the project's folder.
    pub shown: String,
    pub modified: Option<SystemTime>,
    pub classes: Vec<ClassIndex>,
    /// When the newest of its classes was written. One that it no longer declares may have been left behind.
    pub compiled: Option<SystemTime>,
    text: SourceFile,
    words: OnceCell<HashSet<String>>,
}

impl ProjectSource {
    fn at(path: PathBuf, layout: &Layout) -> Self {
        Self {
            shown: layout.project.describe(&path),
            modified: modified(&path),
            classes: Vec::new(),
            compiled: None,
            text: layout.project.source_file(&path),
            words: OnceCell::new(),
            path,
        }
    }

    pub fn hash(&self) -> u64 {
        hash_of_file(&self.path)
    }

    fn is_java(&self) -> bool {
        has_extension(&self.path, "java")
    }

    pub fn is_newer_than_classes(&self) -> bool {
        self.compiled.is_none() || self.modified > self.compiled
    }

    /// A word in a comment or a literal counts too.
    pub fn has_word(&self, word: &str) -> bool {
        let read = || {
            let text = self.text.read().unwrap_or_default();
            text.split(|letter| !is_in_word(letter)).map(String::from).collect()
        };
        self.words.get_or_init(read).contains(word)
    }

    /// The class that the file is named for.
    pub fn main_class(&self) -> Option<String> {
        let text = self.text.read().ok()?;
        Some(qualified(declared_package(&text), self.path.file_stem()?.to_str()?))
    }

    /// The classes that can have objects and whose declarations are not indented.
    pub fn top_level_classes(&self) -> Vec<String> {
        let text = self.text.read().unwrap_or_default();
        let main_class = self.main_class().unwrap_or_default();
        text.lines()
            .filter_map(class_declared_in)
            .map(|name| qualified(package_of(&main_class), name))
            .collect()
    }

    pub fn has_test_annotation(&self) -> bool {
        ["Test", "ParameterizedTest", "TestFactory"].iter().any(|name| self.has_word(name))
    }

    pub fn looks_like_test(&self) -> bool {
        let stem = self.path.file_stem().unwrap_or_default().to_string_lossy();
        // Kotlin Multiplatform has source sets such as `commonMain`.
        let folders = Vec::from_iter(self.shown.split('/'));
        let is_main = |pair: &[&str]| pair[0] == "src" && (pair[1] == "main" || pair[1].ends_with("Main"));
        !folders.windows(2).any(is_main) && (has_name_of_test(&stem) || self.has_test_annotation())
    }
}

fn outline(file: &SourceFile) -> Option<SourceOutline> {
    if has_extension(&file.path, "java") { outline_of(&file.read().ok()?) } else { None }
}

fn qualified(package: &str, class: &str) -> String {
    if package.is_empty() { class.into() } else { format!("{package}.{class}") }
}

/// Empty for the default package.
fn declared_package(text: &str) -> &str {
    let rest = text.lines().find_map(|line| line.trim().strip_prefix("package")?.strip_prefix([' ', '\t']));
    rest.and_then(|rest| rest.trim().split([';', ' ', '/']).next()).unwrap_or_default()
}

/// The class that a line declares, unless the line is indented or the class is abstract.
fn class_declared_in(line: &str) -> Option<&str> {
    if !line.starts_with(|first: char| first.is_alphabetic() || first == '@') {
        return None;
    }
    let words = line.split([' ', '{', '(', '<', ':']).take_while(|&word| word != "abstract");
    words.skip_while(|&word| word != "class").nth(1)
}

pub struct Sources<'c> {
    checkout: &'c Checkout,
    /// In order of path.
    pub files: Vec<ProjectSource>,
}

impl<'c> Sources<'c> {
    pub fn read(checkout: &'c Checkout) -> Self {
        let layout = &checkout.layout;
        let paths = layout.source_folders.iter().flat_map(|folder| layout.walk(folder));
        let paths: BTreeSet<_> = paths.filter(|path| is_source_code(path)).collect();
        let mut files: Vec<_> = paths.into_iter().map(|path| ProjectSource::at(path, layout)).collect();
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for (position, file) in files.iter().enumerate() {
            by_name.entry(file_name(&file.path)).or_default().push(position);
        }
        for (index, class) in checkout.classes.iter_enumerated() {
            let name = source_name_of(class);
            let Some(namesakes) = by_name.get(&name) else { continue };
            for position in sources_of(class, &name, namesakes, &files) {
                let file = &mut files[position];
                file.classes.push(index);
                file.compiled = file.compiled.max(class.modified);
            }
        }
        Self { checkout, files }
    }

    fn classes_of(&self, file: &ProjectSource) -> impl Iterator<Item = &'c Class> {
        file.classes.iter().map(|&class| self.checkout.class(class))
    }

    /// The hashes to store. A file that was edited while the tests ran is left out, so that it counts as new.
    pub fn hashes(&self, started: SystemTime) -> BTreeMap<String, u64> {
        let is_settled =
            |file: &&ProjectSource| file.modified < Some(started) || !file.is_newer_than_classes();
        self.files.iter().filter(is_settled).map(|file| (file.shown.clone(), file.hash())).collect()
    }

    /// The outlines of the files that are compiled.
    pub fn outlines(&self) -> BTreeMap<String, SourceOutline> {
        let compiled = self.files.iter().filter(|file| !file.is_newer_than_classes());
        let texts: Vec<_> = compiled.map(|file| (&file.shown, &file.text)).collect();
        texts.into_par_iter().filter_map(|(shown, text)| Some((shown.clone(), outline(text)?))).collect()
    }

    /// The names of the methods whose bodies have changed since `old`, or `None` if more has.
    pub fn edited_methods(&self, file: &ProjectSource, old: &SourceOutline) -> Option<Vec<String>> {
        let new = outline(&file.text)?;
        let names = edited_methods(old, &new)?;
        let compiled: HashSet<_> = self.classes_of(file).flat_map(Class::method_names).collect();
        let are_all_compiled = names.iter().all(|name| compiled.contains(name));
        are_all_compiled.then(|| names.into_iter().map(String::from).collect())
    }

    /// Whether a class has a source, and that has no class file.
    pub fn awaits_compiling(&self, class: &str) -> bool {
        let outermost = class.split('$').next();
        self.files.iter().any(|file| file.classes.is_empty() && file.main_class().as_deref() == outermost)
    }

    /// The classes that have no source among the files that people edit.
    pub fn generated_classes(&self) -> BTreeSet<ClassIndex> {
        let layout = &self.checkout.layout;
        let project_files: HashSet<_> = layout.files().into_values().collect();
        let is_generated = |file: &ProjectSource| {
            !project_files.contains(&file.path)
                || layout.project.build.modules.iter().any(|module| module.generates(&file.shown))
        };
        let mut written = HashSet::new();
        for &class in self.files.iter().filter(|file| !is_generated(file)).flat_map(|file| &file.classes) {
            written.insert(class);
            written.extend(self.checkout.nested_in(class));
        }
        // Without any source, nothing here is built.
        if written.is_empty() {
            return BTreeSet::new();
        }
        self.checkout.classes.indices().filter(|class| !written.contains(class)).collect()
    }

    /// The names under which a compiler copies parts of a file into others: constants, and inline functions.
    pub fn copied_names(&self, file: &ProjectSource) -> Vec<&'c str> {
        let mut names: Vec<_> = self.classes_of(file).flat_map(Class::constant_names).collect();
        if !file.is_java() {
            // A lambda is copied only with the function around it, and its `invoke` or `create` is in most files.
            let named = self.classes_of(file).filter(|class| !class.is_local);
            names.extend(named.flat_map(Class::method_names));
        }
        names
    }

    /// The classes that may hold a copy of what has one of these names, or of a constant that is made from it.
    pub fn copiers<'n>(&self, mut names: Vec<&'n str>) -> BTreeSet<ClassIndex>
    where
        'c: 'n,
    {
        let mut unmatched: Vec<_> = self.files.iter().collect();
        let mut copiers = BTreeSet::new();
        while !names.is_empty() {
            let users: Vec<_> =
                unmatched.extract_if(.., |file| names.iter().any(|name| file.has_word(name))).collect();
            copiers.extend(users.iter().flat_map(|user| &user.classes));
            names = users.iter().flat_map(|user| self.derived_constants(user, &names)).collect();
        }
        copiers
    }

    /// The constants of a file that share a statement with one of these names.
    fn derived_constants(&self, file: &ProjectSource, names: &[&str]) -> Vec<&'c str> {
        let text = file.text.read().unwrap_or_default();
        let statements: Vec<_> =
            text.split(';').filter(|statement| names.iter().any(|name| statement.contains(name))).collect();
        let constants = self.classes_of(file).flat_map(Class::constant_names);
        constants.filter(|constant| statements.iter().any(|statement| statement.contains(constant))).collect()
    }
}

/// A class without debug information is taken to be Java's.
fn source_name_of(class: &Class) -> String {
    let outermost = without_package(&class.name).split('$').next().unwrap_or_default();
    class.source.clone().unwrap_or_else(|| format!("{outermost}.java"))
}

/// Of the files with the `name` of a class's source: those in the folder of its package, or else those that declare
/// that package.
fn sources_of(class: &Class, name: &str, namesakes: &[usize], files: &[ProjectSource]) -> Vec<usize> {
    let matching = |is_source: &dyn Fn(&ProjectSource) -> bool| -> Vec<usize> {
        namesakes.iter().copied().filter(|&position| is_source(&files[position])).collect()
    };
    let in_package = Path::new(&*ClassNameBuf::parse(class.package()).internal()).join(name);
    let by_folder = matching(&|file| file.path.ends_with(&in_package));
    if !by_folder.is_empty() {
        return by_folder;
    }
    matching(&|file| file.main_class().is_some_and(|main| package_of(&main) == class.package()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_package_in_each_language() {
        for (text, expected) in
            [("// A\npackage a.b;\n", "a.b"), ("  package\ta.b // B", "a.b"), ("class packaged {}", "")]
        {
            assert_eq!(declared_package(text), expected);
        }
    }

    #[test]
    fn finds_the_top_level_classes_that_can_have_objects() {
        for (line, expected) in [
            ("public final class CartTest<T> {", Some("CartTest")),
            ("@Tag(\"a\") class CartSpec : StringSpec({", Some("CartSpec")),
            ("abstract class Base {", None),
            ("    class Inner {", None),
            ("// class Note", None),
        ] {
            assert_eq!(class_declared_in(line), expected);
        }
    }
}
