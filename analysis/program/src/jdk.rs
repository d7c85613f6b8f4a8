//! Reads the classes of a JDK's image.

use std::cell::OnceCell;
use std::path::Path;

use jimage_rs::JImage;
use rustc_hash::FxHashMap;

pub(crate) struct Image {
    image: JImage,
    /// The module and the classes of each package. Listing them takes longer than most analyses.
    packages: OnceCell<FxHashMap<String, (String, Vec<String>)>>,
}

impl Image {
    /// `None` before Java 9.
    pub fn open(java_home: &Path) -> Option<Self> {
        Some(Self {
            image: JImage::open(java_home.join("lib").join("modules")).ok()?,
            packages: OnceCell::new(),
        })
    }

    pub fn read(&self, name: &str) -> Option<Vec<u8>> {
        let read = |module: &str| {
            Some(self.image.find_resource(&format!("/{module}/{name}.class")).ok()??.into_owned())
        };
        read("java.base").or_else(|| read(&self.packages().get(name.rsplit_once('/')?.0)?.0))
    }

    pub fn classes_in(&self, package: &str) -> Vec<String> {
        let names = self.packages().get(package).into_iter().flat_map(|(_, names)| names);
        names.map(|name| format!("{package}/{name}")).collect()
    }

    fn packages(&self) -> &FxHashMap<String, (String, Vec<String>)> {
        self.packages.get_or_init(|| {
            let mut packages = FxHashMap::<_, (_, Vec<_>)>::default();
            let resources = self.image.resource_names_iter().flatten();
            for class in resources.filter(|it| it.extension == "class" && it.module != "modules") {
                let package = packages
                    .entry(class.parent.into_owned())
                    .or_insert_with(|| (class.module.into(), Vec::new()));
                package.1.push(class.base.into_owned());
            }
            packages
        })
    }
}
