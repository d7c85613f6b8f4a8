//! The source files, which tell where the class files are behind.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use ducat_classfile::package_of;
use ducat_collector::SourceOutline;
use ducat_project::{ProjectExt, SOURCE_EXTENSIONS, SourceFile};

use super::class::name_in;
use super::hashes::contents;
use super::outline::{edited_methods, outline_of};
use super::test_classes::has_name_of_test;
use super::{Checkout, ClassNumber, modified};

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|it| extensions.iter().any(|&extension| it == extension))
}

pub fn is_code(path: &Path) -> bool {
    has_extension(path, &SOURCE_EXTENSIONS) && !path.iter().any(|part| part == "resources")
}

pub struct Source {
    pub path: PathBuf,
    text: SourceFile,
    /// From the project's folder.
    pub shown: String,
    pub modified: Option<SystemTime>,
    pub classes: Vec<ClassNumber>,
    /// When the newest of them was written.
    pub compiled: Option<SystemTime>,
    words: OnceCell<HashSet<String>>,
}

pub struct Sources<'c> {
    checkout: &'c Checkout,
    pub files: Vec<Source>,
}

impl Source {
    pub fn hash(&self) -> u64 {
        contents(&self.path)
    }

    fn outline(&self) -> Option<SourceOutline> {
        if has_extension(&self.path, &["java"]) { outline_of(&self.text.read().ok()?) } else { None }
    }

    pub fn is_newer_than_classes(&self) -> bool {
        self.compiled.is_none() || self.modified > self.compiled
    }

    pub fn has_word(&self, word: &str) -> bool {
        let read = || {
            let text = self.text.read().unwrap_or_default();
            text.split(|it: char| !it.is_alphanumeric() && !"_$".contains(it)).map(String::from).collect()
        };
        self.words.get_or_init(read).contains(word)
    }

    /// The class that the file is named for.
    pub fn main_class(&self) -> Option<String> {
        let text = self.text.read().ok()?;
        let name = self.path.file_stem()?.to_str()?;
        let package =
            text.lines().find_map(|line| line.trim().strip_prefix("package")?.strip_prefix([' ', '\t']));
        let package = package.and_then(|rest| rest.trim().split([';', ' ', '/']).next());
        Some(package.map_or(name.into(), |package| format!("{package}.{name}")))
    }

    /// The classes that can have objects and whose declarations are not indented.
    pub fn top_level_classes(&self) -> Vec<String> {
        let text = self.text.read().unwrap_or_default();
        let main = self.main_class().unwrap_or_default();
        let package = &main[..main.rfind('.').map_or(0, |end| end + 1)];
        let mut classes = Vec::new();
        for line in text.lines().filter(|line| line.starts_with(|it: char| it.is_alphabetic() || it == '@')) {
            let mut words = line.split([' ', '{', '(', '<', ':']).take_while(|&word| word != "abstract");
            if words.any(|word| word == "class") {
                classes.extend(words.next().map(|name| format!("{package}{name}")));
            }
        }
        classes
    }

    pub fn has_mark_of_test(&self) -> bool {
        ["Test", "ParameterizedTest", "TestFactory"].iter().any(|it| self.has_word(it))
    }

    pub fn looks_like_test(&self) -> bool {
        let stem = self.path.file_stem().unwrap_or_default().to_string_lossy();
        !format!("/{}", self.shown).contains("/src/main/")
            && (has_name_of_test(&stem) || self.has_mark_of_test())
    }
}

impl<'c> Sources<'c> {
    pub fn read(checkout: &'c Checkout) -> Self {
        let layout = &checkout.layout;
        let entries = layout.source_folders.iter().flat_map(|folder| layout.walk(folder));
        let paths: BTreeSet<_> = entries.map(|it| it.into_path()).filter(|it| is_code(it)).collect();
        let source = |path: PathBuf| Source {
            shown: layout.project.describe(&path),
            modified: modified(&path),
            classes: Vec::new(),
            compiled: None,
            words: OnceCell::new(),
            text: layout.project.source_file(&path),
            path,
        };
        let mut files: Vec<_> = paths.into_iter().map(source).collect();
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for (position, file) in files.iter().enumerate() {
            let name = file.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            by_name.entry(name).or_default().push(position);
        }
        for (number, class) in (0..).zip(&checkout.classes) {
            let outermost =
                class.name.rsplit('.').next().and_then(|it| it.split('$').next()).unwrap_or_default();
            let name = class.source.clone().unwrap_or_else(|| format!("{outermost}.java"));
            let namesakes = by_name.get(&name).map_or(&[][..], Vec::as_slice);
            let in_package = Path::new(&class.package().replace('.', "/")).join(&name);
            let mut own: Vec<_> =
                namesakes.iter().copied().filter(|&it| files[it].path.ends_with(&in_package)).collect();
            if own.is_empty() {
                let declares_package =
                    |it: &usize| files[*it].main_class().is_some_and(|it| package_of(&it) == class.package());
                own.extend(namesakes.iter().copied().filter(declares_package));
            }
            for position in own {
                let file = &mut files[position];
                file.classes.push(number);
                // A class that the source no longer declares may have been left behind, so the newest counts.
                file.compiled = file.compiled.max(class.modified);
            }
        }
        Self { checkout, files }
    }

    /// The hashes to store. A file that was edited while the tests ran is left out, so that it counts as new.
    pub fn hashes(&self, started: SystemTime) -> BTreeMap<String, u64> {
        let is_settled = |it: &&Source| it.modified < Some(started) || !it.is_newer_than_classes();
        self.files.iter().filter(is_settled).map(|it| (it.shown.clone(), it.hash())).collect()
    }

    /// Those of the files that are compiled.
    pub fn outlines(&self) -> BTreeMap<String, SourceOutline> {
        let compiled = self.files.iter().filter(|file| !file.is_newer_than_classes());
        compiled.filter_map(|file| Some((file.shown.clone(), file.outline()?))).collect()
    }

    /// The names of the methods whose bodies have changed, or `None` if more has.
    pub fn edited_methods(&self, file: &Source, old: &SourceOutline) -> Option<Vec<String>> {
        let new = file.outline()?;
        let names = edited_methods(old, &new)?;
        let methods = file.classes.iter().flat_map(|&class| self.checkout.class(class).methods.keys());
        let compiled: HashSet<_> = methods.map(|key| name_in(key)).collect();
        names.into_iter().map(|name| compiled.contains(name).then(|| name.into())).collect()
    }

    /// Whether the class has a source, and that has no class file.
    pub fn awaits_compiling(&self, class: &str) -> bool {
        let outermost = class.split('$').next();
        self.files.iter().any(|file| file.classes.is_empty() && file.main_class().as_deref() == outermost)
    }

    /// The classes that have no source among the files that people edit.
    pub fn generated_classes(&self) -> BTreeSet<ClassNumber> {
        let layout = &self.checkout.layout;
        let kept: HashSet<_> = layout.files().into_values().collect();
        let is_generated = |file: &Source| {
            !kept.contains(&file.path)
                || layout.project.build.modules.iter().any(|it| it.generates(&file.shown))
        };
        let mut written = HashSet::new();
        for &class in self.files.iter().filter(|file| !is_generated(file)).flat_map(|file| &file.classes) {
            written.insert(class);
            written.extend(self.checkout.nested_in(class));
        }
        // Without any source, nothing here is built.
        let count = if written.is_empty() { 0 } else { self.checkout.classes.len() as u32 };
        (0..count).filter(|class| !written.contains(class)).collect()
    }

    /// The names under which a compiler copies parts of this file into others: constants, and inline functions.
    pub fn copied_names(&self, file: &Source) -> Vec<&'c str> {
        let classes = file.classes.iter().map(|&it| self.checkout.class(it));
        let functions = classes.clone().filter(|_| !has_extension(&file.path, &["java"]));
        let functions = functions.flat_map(|class| class.methods.keys().map(|key| name_in(key)));
        classes.flat_map(|class| class.constants.keys().map(String::as_str)).chain(functions).collect()
    }

    /// The classes that may hold a copy of what has one of these names, or of a constant that is made from it.
    pub fn copiers(&self, names: Vec<&str>) -> BTreeSet<ClassNumber> {
        let mut names = names;
        let mut found = BTreeSet::new();
        while !names.is_empty() {
            let is_new = |(position, file): &(usize, &Source)| {
                !found.contains(position) && names.iter().any(|name| file.has_word(name))
            };
            let users: Vec<_> = self.files.iter().enumerate().filter(is_new).collect();
            found.extend(users.iter().map(|it| it.0));
            names = users.iter().flat_map(|(_, user)| self.derived_constants(user, &names)).collect();
        }
        found.into_iter().flat_map(|position| self.files[position].classes.iter().copied()).collect()
    }

    /// The constants of a file that share a statement with one of these names.
    fn derived_constants(&self, file: &Source, names: &[&str]) -> Vec<&'c str> {
        let text = file.text.read().unwrap_or_default();
        let statements: Vec<_> =
            text.split(';').filter(|it| names.iter().any(|name| it.contains(name))).collect();
        let constants = file.classes.iter().flat_map(|&it| self.checkout.class(it).constants.keys());
        constants.map(String::as_str).filter(|name| statements.iter().any(|it| it.contains(name))).collect()
    }
}
