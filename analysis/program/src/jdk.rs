//! Reads the classes of a JDK's run-time image, `lib/modules`.

use std::cell::OnceCell;
use std::path::Path;

use ducat_classfile::{ClassName, ClassNameBuf};
use jimage_rs::JImage;
use rustc_hash::FxHashMap;

pub(crate) struct Image {
    image: JImage,
    /// By internal name. Listing them takes longer than most analyses, so it waits until it is needed.
    packages: OnceCell<FxHashMap<String, Package>>,
}

struct Package {
    module: String,
    /// Their names without the package.
    classes: Vec<String>,
}

impl Image {
    /// `None` before Java 9.
    pub fn open(java_home: &Path) -> Option<Self> {
        let image = JImage::open(java_home.join("lib").join("modules")).ok()?;
        Some(Self { image, packages: OnceCell::new() })
    }

    pub fn read(&self, class: &ClassName) -> Option<Vec<u8>> {
        if let Some(bytes) = self.read_in("java.base", class) {
            return Some(bytes);
        }
        self.read_in(&self.package(class.package())?.module, class)
    }

    fn read_in(&self, module: &str, class: &ClassName) -> Option<Vec<u8>> {
        let resource = self.image.find_resource(&format!("/{module}/{}.class", class.internal())).ok()??;
        Some(resource.into_owned())
    }

    pub fn classes_in(&self, package: &ClassName) -> Vec<ClassNameBuf> {
        let classes = self.package(package).into_iter().flat_map(|found| &found.classes);
        classes.map(|class| ClassNameBuf::parse(&format!("{package}.{class}"))).collect()
    }

    fn package(&self, name: &ClassName) -> Option<&Package> {
        // The JDK has nothing in the default package.
        if name.is_empty() {
            return None;
        }
        self.packages.get_or_init(|| self.list_packages()).get(&*name.internal())
    }

    fn list_packages(&self) -> FxHashMap<String, Package> {
        let mut packages = FxHashMap::default();
        for resource in self.image.resource_names_iter().flatten() {
            if resource.extension == "class" && resource.module != "modules" {
                let package = packages
                    .entry(resource.parent.into_owned())
                    .or_insert_with(|| Package { module: resource.module.into(), classes: Vec::new() });
                package.classes.push(resource.base.into_owned());
            }
        }
        packages
    }
}
