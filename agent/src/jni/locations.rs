//! Finds where classes come from. It reads fields, since a method could load classes.

use std::ffi::CStr;

use super::{Jni, Object};

impl Jni {
    fn field<'c>(self, object: Object<'c>, name: &CStr, descriptor: &CStr) -> Option<Object<'c>> {
        // SAFETY: the field is looked up in the live object's class, and every descriptor here is a reference's.
        unsafe {
            let class = self.attempt(|jni| (jni.GetObjectClass)(self.0, object.0))?;
            let field =
                self.attempt(|jni| (jni.GetFieldID)(self.0, class, name.as_ptr(), descriptor.as_ptr()))?;
            Object::new(self.attempt(|jni| (jni.GetObjectField)(self.0, object.0, field))?)
        }
    }

    /// That of a `java.net.URL` or a `java.io.File`.
    pub fn path_of(self, url: Object) -> Option<String> {
        // SAFETY: the field is a string.
        unsafe { self.string(self.field(url, c"path", c"Ljava/lang/String;")?) }
    }

    /// The path in the URL that a class comes from.
    pub fn code_location(self, protection_domain: Object) -> Option<String> {
        let source = self.field(protection_domain, c"codesource", c"Ljava/security/CodeSource;")?;
        self.path_of(self.field(source, c"location", c"Ljava/net/URL;")?)
    }

    /// The paths in the URLs of a loader and its parents, as far as they are of the JDK's own kinds.
    pub fn class_path_of(self, loader: Object) -> Vec<String> {
        let loaders =
            std::iter::successors(Some(loader), |&it| self.field(it, c"parent", c"Ljava/lang/ClassLoader;"));
        loaders.filter_map(|loader| self.urls_of(loader)).flatten().collect()
    }

    fn urls_of(self, loader: Object) -> Option<Vec<String>> {
        let kinds = [c"Ljdk/internal/loader/URLClassPath;", c"Lsun/misc/URLClassPath;"];
        let class_path = kinds.iter().find_map(|kind| self.field(loader, c"ucp", kind))?;
        let list = self.field(class_path, c"path", c"Ljava/util/ArrayList;")?;
        let urls = self.field(list, c"elementData", c"[Ljava/lang/Object;")?;
        let element = |index| {
            // SAFETY: `urls` is a live array of objects, whose bounds the JVM checks.
            self.attempt(|jni| unsafe { Object::new((jni.GetObjectArrayElement)(self.0, urls.0, index)) })?
        };
        // SAFETY: the same array.
        let length = self.attempt(|jni| unsafe { (jni.GetArrayLength)(self.0, urls.0) })?;
        Some((0..length).filter_map(|index| self.path_of(element(index)?)).collect())
    }
}
