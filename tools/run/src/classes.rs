//! Reads the project's classes as they are on disk now.

use anyhow::{Result, bail, ensure};
use ducat_classfile::{ClassFile, ClassNameBuf};
use ducat_data::{ExecutionData, Project, Record, StoredClass};
use ducat_instrumenter::Stage;
use ducat_method::Class;
use ducat_project::{FoundClass, ProjectExt, class_name_of, may_name, read_classes};

/// The classes that the project's globs select, without its tests.
pub(crate) fn read(project: &Project) -> Result<Vec<StoredClass>> {
    let mut classes = read_all(project)?;
    let selection = project.selection();
    let is_named_alone = |class: &StoredClass| project.classes.contains(&project.resolve(&class.origin));
    classes.retain(|class| selection.has(&class.name) && (!is_test(project, class) || is_named_alone(class)));
    Ok(classes)
}

/// Every class under the project's class roots.
pub(crate) fn read_all(project: &Project) -> Result<Vec<StoredClass>> {
    let mut classes = Vec::new();
    for root in project.class_roots() {
        classes.extend(read_classes(project, &root)?.into_iter().map(with_name));
    }
    Ok(classes)
}

/// The selected classes for a command that runs nothing, and so fails on a class that it cannot analyse.
pub(crate) fn read_to_analyse(project: &Project) -> Result<Vec<StoredClass>> {
    let classes = read(project)?;
    ensure!(
        !classes.is_empty(),
        "found no class to analyse. Compile first, or name a folder of classes or a jar with --classes."
    );
    for StoredClass { origin: path, bytes, .. } in &classes {
        if let Err(error) = ClassFile::parse(bytes) {
            bail!("{path} is not a readable class: {error}. Compile it again.");
        }
        ensure!(Stage::of(bytes) == Stage::Original, "{path} has ducat's probes. Name its original.");
    }
    Ok(classes)
}

/// The project with all of its classes selected. Objects also pass through the classes that are not shown.
pub(crate) fn without_globs(project: Project) -> Project {
    Project { include: Vec::new(), exclude: Vec::new(), ..project }
}

/// The data of a run that has these classes, and in which nothing ran.
pub(crate) fn as_data(classes: Vec<StoredClass>) -> ExecutionData {
    let mut data = ExecutionData::default();
    for class in classes {
        data.add(Record::Class(class));
    }
    data
}

/// The class files that a run has.
pub fn of_run(run: &ExecutionData) -> impl Iterator<Item = &StoredClass> + Clone {
    run.classes.values().filter_map(|class| class.file.as_ref())
}

/// A class by its name, with or without its package, and with `.` or `$` before a nested name.
pub(crate) fn find<'c>(classes: &'c [StoredClass], asked: &str) -> Result<Option<&'c StoredClass>> {
    let mut found: Vec<_> = classes.iter().filter(|class| may_name(asked, &class.name)).collect();
    found.dedup_by_key(|class| &class.name);
    if let Some(named_in_full) = found.iter().find(|class| may_name(&class.name, asked)) {
        return Ok(Some(named_in_full));
    }
    if found.len() > 1 {
        let names: Vec<_> = found.iter().map(|class| class.name.as_str()).collect();
        bail!("{asked} may mean {}. Name one in full.", names.join(" or "));
    }
    Ok(found.pop())
}

/// A damaged class goes by its file's name.
pub(crate) fn with_name(FoundClass { origin, bytes, .. }: FoundClass) -> StoredClass {
    let name = match ClassFile::parse(&bytes) {
        Ok(class) => class.name.dotted(),
        Err(_) => ClassNameBuf::parse(class_name_of(&origin).unwrap_or(&origin)).dotted(),
    };
    StoredClass { name, origin, mismatch: false, inlined_from: Vec::new(), bytes }
}

/// Whether a class is a test that the build has compiled into the folder of its main classes.
pub(crate) fn is_test(project: &Project, class: &StoredClass) -> bool {
    let Some(module) = project.build.module_with_class(&class.origin) else { return false };
    if !module.mixes_outputs() {
        return false;
    }
    let in_package = source_in_package(class);
    let has_source =
        |folders: &[String]| folders.iter().any(|folder| project.resolve(folder).join(&in_package).is_file());
    has_source(&module.test_sources) && !has_source(&module.sources)
}

/// How the path of a class's source ends, as in `shop/Cart.java`. Java's rule holds where the class does not say.
pub(crate) fn source_in_package(class: &StoredClass) -> String {
    Class::parse(&class.bytes).ok().and_then(|parsed| parsed.source_in_package()).unwrap_or_else(|| {
        let outermost = class.name.split('$').next().unwrap_or_default();
        format!("{}.java", ClassNameBuf::parse(outermost).internal())
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_project::{TestProject, names};

    #[test]
    fn a_test_in_the_folder_of_the_main_classes_is_read_only_if_it_is_named() {
        let shop = TestProject::with_shared_output();
        let read = |paths: &[_]| read(&shop.workspace.project_at(paths).unwrap()).unwrap();
        assert_eq!(names(&read(&[])), ["shop.Cart$Item", "shop.Cart", "shop.tax.Cart"]);
        assert_eq!(names(&read(&[shop.path("out/shop/CartTest.class")])), ["shop.CartTest"]);
    }

    #[test]
    fn a_name_may_be_short_unless_it_fits_several_classes() {
        let classes = read(&TestProject::with_shared_output().workspace.project().unwrap()).unwrap();
        let found = |asked| find(&classes, asked).map(|class| class.map(|class| class.name.as_str()));
        assert_eq!(found("Cart.Item").unwrap(), Some("shop.Cart$Item"));
        assert_eq!(found("tax.Cart").unwrap(), Some("shop.tax.Cart"));
        assert_eq!(found("art").unwrap(), None);
        let refusal = found("Cart").unwrap_err().to_string();
        assert_eq!(refusal, "Cart may mean shop.Cart or shop.tax.Cart. Name one in full.");
    }
}
