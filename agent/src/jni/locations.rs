//! Finds where classes come from. It reads fields, since a method could load classes.

use std::ffi::CStr;

use super::{Jni, Object};

impl Jni {
    pub(super) fn field<'c>(self, object: Object<'c>, name: &CStr, descriptor: &CStr) -> Option<Object<'c>> {
        // SAFETY: the field is looked up in the live object's class, and every descriptor here is a reference's.
        unsafe {
            let field = self.attempt(|jni| {
                let class = (jni.GetObjectClass)(self.0, object.0);
                let field = (jni.GetFieldID)(self.0, class, name.as_ptr(), descriptor.as_ptr());
                (jni.DeleteLocalRef)(self.0, class);
                field
            })?;
            Object::new(self.attempt(|jni| (jni.GetObjectField)(self.0, object.0, field))?)
        }
    }

    /// That of a `java.net.URL` or a `java.io.File`.
    pub fn path_of(self, url: Object) -> Option<String> {
        // SAFETY: the field is a string.
        self.in_frame(|| unsafe { self.string(self.field(url, c"path", c"Ljava/lang/String;")?) })
    }

    /// The path in the URL that a class comes from.
    pub fn code_location(self, protection_domain: Object) -> Option<String> {
        self.in_frame(|| {
            let source = self.field(protection_domain, c"codesource", c"Ljava/security/CodeSource;")?;
            self.path_of(self.field(source, c"location", c"Ljava/net/URL;")?).map(without_credentials)
        })
    }

    /// The paths in the URLs of a loader and its parents, as far as they are of the JDK's own kinds.
    pub fn class_path_of(self, loader: Object) -> Vec<String> {
        let mut paths = self.in_frame(|| self.urls_of(loader)).unwrap_or_default();
        let of_parents = self.in_frame(|| {
            let parent = self.field(loader, c"parent", c"Ljava/lang/ClassLoader;")?;
            Some(self.class_path_of(parent))
        });
        paths.extend(of_parents.unwrap_or_default());
        paths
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
        let paths = (0..length).filter_map(|index| self.in_frame(|| self.path_of(element(index)?)));
        Some(paths.map(without_credentials).collect())
    }
}

/// The path of a `jar:` URL is a whole URL, which may have a user and a password before its host.
fn without_credentials(path: String) -> String {
    let Some((scheme, rest)) = path.split_once("://") else { return path };
    let authority = rest.split('/').next().unwrap_or_default();
    match authority.rfind('@') {
        Some(at) => format!("{scheme}://{}", &rest[at + 1..]),
        None => path,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_loses_its_password_and_nothing_else() {
        let cleaned = |path: &str| without_credentials(path.into());
        assert_eq!(cleaned("https://me:p@ss@example.com/a@b.jar!/"), "https://example.com/a@b.jar!/");
        assert_eq!(cleaned("file:///home/me@work/a.jar!/"), "file:///home/me@work/a.jar!/");
    }
}
