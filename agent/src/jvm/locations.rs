//! Finds where classes come from. It reads fields, since a method could load classes.

use std::path::PathBuf;

use jni::JNIEnv;
use jni::objects::JObject;
use percent_encoding::percent_decode_str;
use url::Url;

use super::objects::{field, map_elements, string};
use super::{Result, in_frame};

/// The path of a URL as Java has it. In a `jar:` URL that is a whole URL, with an entry after `!/`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct UrlPath(String);

impl UrlPath {
    /// Drops the user and the password that a URL inside a `jar:` URL may have.
    fn new(path: String) -> Self {
        if let Some((scheme, rest)) = path.split_once("://")
            && let Some(at) = rest.split('/').next().and_then(|authority| authority.rfind('@'))
        {
            return Self(format!("{scheme}://{}", &rest[at + 1..]));
        }
        Self(path)
    }

    /// The folder or the outermost jar. For one that is not on this machine, its address.
    pub fn file(&self) -> PathBuf {
        let outermost = self.0.split_once("!/").map_or(&*self.0, |(jar, _)| jar);
        let path = match outermost.strip_prefix("nested:") {
            // Spring Boot writes `nested:/a/app.jar/!BOOT-INF/classes/`.
            Some(nested) => nested.split_once("/!").map_or(nested, |(jar, _)| jar),
            None => outermost.strip_prefix("file:").unwrap_or(outermost),
        };
        // A JVM leaves a relative path and `..` to the file system, where a URL parser would resolve them as text.
        if path.starts_with('/')
            && !path.contains("/..")
            && let Ok(url) = Url::parse(&format!("file:{path}"))
            && let Ok(file) = url.to_file_path()
        {
            return file;
        }
        let decoded = percent_decode_str(path).decode_utf8_lossy();
        let has_drive = cfg!(windows) && decoded.as_bytes().get(2) == Some(&b':');
        if has_drive { decoded.trim_start_matches('/').into() } else { decoded.as_ref().into() }
    }
}

/// The field `path` of a `java.net.URL` or a `java.io.File`.
pub fn path_of(env: &mut JNIEnv, object: &JObject) -> Result<String> {
    in_frame(env, |env| {
        let path = field(env, object, "path", "Ljava/lang/String;")?;
        // SAFETY: the field's descriptor says so.
        unsafe { string(env, &path) }
    })
}

/// Where the classes of a protection domain come from.
pub fn code_location(env: &mut JNIEnv, protection_domain: &JObject) -> Result<UrlPath> {
    in_frame(env, |env| {
        let code_source = field(env, protection_domain, "codesource", "Ljava/security/CodeSource;")?;
        let url = field(env, &code_source, "location", "Ljava/net/URL;")?;
        path_of(env, &url).map(UrlPath::new)
    })
}

/// The URLs of a loader and its parents, as far as they are of the JDK's own kinds.
pub fn class_path_of(env: &mut JNIEnv, loader: &JObject) -> Vec<UrlPath> {
    let mut paths = in_frame(env, |env| urls_of(env, loader)).unwrap_or_default();
    let of_parents = in_frame(env, |env| {
        let parent = field(env, loader, "parent", "Ljava/lang/ClassLoader;")?;
        Ok(class_path_of(env, &parent))
    });
    paths.extend(of_parents.unwrap_or_default());
    paths
}

fn urls_of(env: &mut JNIEnv, loader: &JObject) -> Result<Vec<UrlPath>> {
    let class_path = field(env, loader, "ucp", "Ljdk/internal/loader/URLClassPath;")
        .or_else(|_| field(env, loader, "ucp", "Lsun/misc/URLClassPath;"))?;
    let list = field(env, &class_path, "path", "Ljava/util/ArrayList;")?;
    let urls = field(env, &list, "elementData", "[Ljava/lang/Object;")?;
    Ok(map_elements(env, &urls.into(), path_of)?.into_iter().flatten().map(UrlPath::new).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_loses_its_password_and_nothing_else() {
        let cleaned = |path: &str| UrlPath::new(path.into()).0;
        assert_eq!(cleaned("https://me:p@ss@example.com/a@b.jar!/"), "https://example.com/a@b.jar!/");
        assert_eq!(cleaned("file:///home/me@work/a.jar!/"), "file:///home/me@work/a.jar!/");
    }

    #[test]
    fn url_paths_become_file_paths() {
        let cases = [
            ("/a%20b/target/classes/", "/a b/target/classes/"),
            ("file:/a/app.jar!/BOOT-INF/classes!/", "/a/app.jar"),
            ("nested:/a/app.jar/!BOOT-INF/classes/!/", "/a/app.jar"),
            ("target/my%20classes/", "target/my classes/"),
            ("/link/../classes/", "/link/../classes/"),
            ("https://example.com/a.jar!/", "https://example.com/a.jar"),
            #[cfg(windows)]
            ("/C:/a/classes/", "C:/a/classes/"),
        ];
        for (url_path, file) in cases {
            assert_eq!(UrlPath::new(url_path.into()).file(), PathBuf::from(file));
        }
    }
}
