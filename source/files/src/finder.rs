//! Finds the source file of a class.
//!
//! A file qualifies by its name and its package declaration. Where several do, the layout of the build decides, and
//! then what they declare. If that leaves several texts, the class has no source.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use ducat_data::{Module, Project, is_within};
use ducat_project::{ProjectExt, is_build_folder, is_for_tests};

use super::index::{Packages, SourceIndex};

pub struct SourceFinder<'p> {
    project: &'p Project,
    /// The folders that the user named. With none, the whole project is searched.
    roots: &'p [PathBuf],
    index: OnceLock<SourceIndex>,
    packages: Packages,
}

/// How well a file's place suits a class. The fields count in their order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Suitability {
    /// How many folders it shares with the class's module.
    nearness: usize,
    /// How many versions, as in `java17` or `scala-2.13`, both paths have. `None` if the file's has another.
    versions: Option<usize>,
    is_compiled_by_module: bool,
    is_written: bool,
    is_main: bool,
}

impl<'p> SourceFinder<'p> {
    pub fn new(project: &'p Project, roots: &'p [PathBuf]) -> Self {
        Self { project, roots, index: OnceLock::new(), packages: Packages::default() }
    }

    /// The path of `in_package` (as in `shop/Cart.java`) for the class file at `origin`.
    pub fn find(&self, origin: &str, in_package: &str) -> Option<String> {
        let module = self.project.build.module_with_class(origin);
        let found = self.in_usual_place(origin, in_package, module);
        Some(self.project.describe(&found.or_else(|| self.search(origin, in_package, module))?))
    }

    /// The source in the folder that Java's rule gives it, which spares a Java project the search.
    fn in_usual_place(&self, origin: &str, in_package: &str, module: Option<&Module>) -> Option<PathBuf> {
        if !self.roots.is_empty() || !in_package.ends_with(".java") || origin.contains("META-INF/versions/") {
            return None;
        }
        let folders = match module {
            Some(module) => module.sources.iter().map(|folder| self.project.resolve(folder)).collect(),
            None => {
                let class_file = self.project.resolve(origin);
                vec![
                    class_file
                        .ancestors()
                        .find(|folder| is_build_folder(folder))?
                        .with_file_name("src/main/java"),
                ]
            }
        };
        let mut files = folders.iter().map(|folder| folder.join(in_package)).filter(|path| path.is_file());
        let file = files.next()?;
        let package = in_package.rsplit_once('/').map_or("", |(package, _)| package);
        (files.next().is_none() && self.packages.declares(self.project, &file, package)).then_some(file)
    }

    fn search(&self, origin: &str, in_package: &str, module: Option<&Module>) -> Option<PathBuf> {
        let mut files = self.index().declaring(self.project, in_package);
        if let Some(module) = module {
            files.retain(|file| !self.is_compiled_elsewhere(file, module));
        }
        if files.len() > 1 {
            let best = files.iter().map(|file| self.suitability(file, origin, module)).max()?;
            files.retain(|file| self.suitability(file, origin, module) == best);
        }
        if files.len() > 1 {
            let class = origin.rsplit('/').next()?.split(['$', '.']).next()?;
            let defines = |file: &&Path| {
                crate::parse(&self.project.source_file(file)).is_some_and(|syntax| syntax.defines(class))
            };
            if files.iter().any(defines) {
                files.retain(defines);
            }
        }
        // Links and copies give one text several paths.
        let first = files.iter().min_by_key(|file| !file.canonicalize().is_ok_and(|real| real == **file))?;
        let has_its_text =
            |other: &&Path| other == first || std::fs::read(other).ok() == std::fs::read(first).ok();
        files.iter().all(has_its_text).then(|| first.into())
    }

    /// The files that could be the source of a class in any module.
    pub fn all_declaring(&self, in_package: &str) -> Vec<&Path> {
        self.index().declaring(self.project, in_package)
    }

    fn index(&self) -> &SourceIndex {
        self.index.get_or_init(|| {
            if !self.roots.is_empty() {
                return SourceIndex::of(self.roots.iter().cloned());
            }
            let modules = self.project.build.modules.iter();
            let folders = modules
                .flat_map(|module| module.sources.iter().chain(&module.generated).chain([&module.folder]));
            SourceIndex::of(
                folders.map(|folder| self.project.resolve(folder)).chain([self.project.folder.clone()]),
            )
        })
    }

    /// Whether the build compiles a file, but not into the main classes of this module.
    fn is_compiled_elsewhere(&self, file: &Path, module: &Module) -> bool {
        let path = self.project.describe(file);
        let holds = |folders: &[String]| folders.iter().any(|folder| is_within(&path, folder));
        if holds(&module.sources) {
            return false;
        }
        // A file in no listed folder stays, since a plugin for Kotlin or Scala may have folders of its own.
        self.project.build.modules.iter().any(|other| holds(&other.sources) || holds(&other.test_sources))
    }

    fn suitability(&self, file: &Path, origin: &str, module: Option<&Module>) -> Suitability {
        let path = self.project.describe(file);
        let class_file = self.project.resolve(origin);
        let home = match module {
            Some(module) => self.project.resolve(&module.folder),
            None => {
                let build_folder = class_file.ancestors().filter(|folder| is_build_folder(folder));
                let outermost = build_folder.filter(|folder| folder.starts_with(&self.project.folder)).last();
                outermost.and_then(Path::parent).unwrap_or(&class_file).to_path_buf()
            }
        };
        let is_compiled_by_module =
            module.is_some_and(|module| module.sources.iter().any(|folder| is_within(&path, folder)));
        let shared = file.iter().zip(&home).take_while(|(one, other)| one == other).count();
        let own_folders = Path::new(&path).parent().unwrap_or(Path::new(""));
        let class_versions: Vec<_> =
            versions_in(Path::new(origin).parent().unwrap_or(Path::new(""))).collect();
        let is_of_class = |version: &&str| {
            class_versions.iter().any(|own| own == version || own.starts_with(&format!("{version}.")))
        };
        let versions: Vec<_> = versions_in(own_folders).collect();
        Suitability {
            nearness: if is_compiled_by_module { home.iter().count() } else { shared },
            versions: versions.iter().all(is_of_class).then_some(versions.len()),
            is_compiled_by_module,
            is_written: !self.project.is_generated(&path),
            is_main: !own_folders.iter().any(|name| is_for_tests(&name.to_string_lossy())),
        }
    }
}

/// The numbers that the folders of a path end in.
fn versions_in(folders: &Path) -> impl Iterator<Item = &str> {
    folders.iter().filter_map(|name| {
        let name = name.to_str()?;
        let version = &name[name.trim_end_matches(|last: char| last.is_ascii_digit() || last == '.').len()..];
        version.contains(|letter: char| letter.is_ascii_digit()).then_some(version)
    })
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    /// Which of some files is the source of a class file. Each declares the package `shop`, unless it is under `other`.
    fn source_among(files: &[&str], class_file: &str) -> Option<String> {
        let folder = tempfile::tempdir().unwrap();
        for file in files {
            let path = folder.path().join(file);
            let package = if file.contains("other/") { "other" } else { "shop" };
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, format!("package {package}; class Cart {{}} // {file}")).unwrap();
        }
        let project = Project { folder: folder.path().into(), ..Project::default() };
        SourceFinder::new(&project, &[]).find(class_file, "shop/Cart.java")
    }

    #[test]
    fn the_package_and_then_the_layout_decide_among_namesakes() {
        for (class_file, source, namesake) in [
            ("out/shop/Cart.class", "flat/Cart.java", "other/shop/Cart.java"),
            ("b/target/classes/shop/Cart.class", "b/src/Cart.java", "a/src/Cart.java"),
            ("out/shop/Cart.class", "src/main/Cart.java", "src/test/Cart.java"),
            ("out/shop/Cart.class", "src/java/Cart.java", "src/java17/Cart.java"),
            ("out/META-INF/versions/17/shop/Cart.class", "src/java17/Cart.java", "src/java/Cart.java"),
            ("target/classes/shop/Cart.class", "src/Cart.java", "target/generated-sources/Cart.java"),
        ] {
            assert_eq!(source_among(&[source, namesake], class_file).as_deref(), Some(source));
        }
    }

    #[test]
    fn two_texts_that_suit_alike_leave_a_class_without_a_source() {
        assert_eq!(source_among(&["a/Cart.java", "b/Cart.java"], "out/shop/Cart.class"), None);
    }
}
