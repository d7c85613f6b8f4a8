//! Chooses classes by globs on their dotted names or their paths.

use ducat_classfile::as_in_source;
use wildmatch::WildMatch;

/// The classes that match an included glob and no excluded one. The default has all.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    include: Vec<Glob>,
    exclude: Vec<Glob>,
}

#[derive(Debug, Clone)]
enum Glob {
    /// For dotted names. A star crosses packages.
    Name(WildMatch),
    /// For the paths of class files, as in JaCoCo's reports. Only `**` crosses folders.
    Path(Vec<PathPart>),
}

#[derive(Debug, Clone)]
enum PathPart {
    /// `**`.
    AnyFolders,
    /// The name of one folder or file.
    Name(WildMatch),
}

/// Whether a user's name for a class can mean this one. It may lack the package, and have `.` before a nested name.
pub fn may_name(asked: &str, class: &str) -> bool {
    let dotted = |name: &str| format!(".{}", name.replace('$', "."));
    dotted(class).ends_with(&dotted(asked))
}

/// Whether a glob is one for paths, as `**/*Dto.class`, `shop/gen/` and `shop/Cart.*` are.
pub(crate) fn is_path(glob: &str) -> bool {
    let glob = glob.trim().replace('\\', "/");
    glob.ends_with(".class")
        || glob.contains('/') && (glob.contains("**") || glob.ends_with(".*") || glob.ends_with('/'))
}

impl Glob {
    fn new(text: &str) -> Self {
        let text = text.trim().replace('\\', "/");
        if !is_path(&text) {
            // People paste names in the JVM's form, too.
            return Self::Name(WildMatch::new(&text.replace('/', ".")));
        }
        let text = if text.ends_with('/') { text + "**" } else { text };
        let mut parts = Vec::new();
        for part in text.split('/').filter(|part| !part.is_empty() && *part != ".") {
            if part.contains("**") {
                parts.push(PathPart::AnyFolders);
            }
            if part != "**" {
                parts.push(PathPart::Name(WildMatch::new(part)));
            }
        }
        Self::Path(parts)
    }

    /// A glob may have the JVM's name of a class or the source's.
    fn matches(&self, class: &str) -> bool {
        let written = as_in_source(class);
        self.matches_name(class) || (written != class && self.matches_name(&written))
    }

    /// A glob that matches a class also matches the classes nested in it.
    fn matches_name(&self, class: &str) -> bool {
        let mut enclosing = class.match_indices('$').map(|(end, _)| &class[..end]).chain([class]);
        enclosing.any(|name| match self {
            Self::Name(glob) => glob.matches(name),
            Self::Path(parts) => matches_path(parts, &name.split('.').collect::<Vec<_>>()),
        })
    }
}

fn matches_path(glob: &[PathPart], names: &[&str]) -> bool {
    match (glob, names) {
        ([], _) => names.is_empty(),
        ([PathPart::AnyFolders], _) => !names.is_empty(),
        ([PathPart::AnyFolders, rest @ ..], _) => {
            (0..names.len()).any(|skipped| matches_path(rest, &names[skipped..]))
        }
        ([PathPart::Name(file)], [class]) => file.matches(class) || file.matches(&format!("{class}.class")),
        ([PathPart::Name(part), rest @ ..], [name, inner @ ..]) => {
            part.matches(name) && matches_path(rest, inner)
        }
        ([PathPart::Name(_), ..], []) => false,
    }
}

impl Selection {
    /// With nothing to include, everything is.
    pub fn new(include: &[String], exclude: &[String]) -> Self {
        let compile = |globs: &[String]| globs.iter().map(|glob| Glob::new(glob)).collect();
        Self { include: compile(include), exclude: compile(exclude) }
    }

    /// Includes the classes that globs match. A glob without a package matches in any, as the rows of a report have none.
    pub fn of_names(globs: &[impl AsRef<str>]) -> Self {
        let globs = globs.iter().map(|glob| glob.as_ref().trim());
        let simple = globs.clone().filter(|glob| !glob.contains('.') && !is_path(glob));
        let in_any_package = simple.map(|glob| format!("*.{glob}"));
        Self::new(&in_any_package.chain(globs.map(String::from)).collect::<Vec<_>>(), &[])
    }

    pub fn has(&self, class: &str) -> bool {
        let matches = |globs: &[Glob]| globs.iter().any(|glob| glob.matches(class));
        (self.include.is_empty() || matches(&self.include)) && !matches(&self.exclude)
    }
}

/// Whether a glob of a [`Selection`] matches any of these classes.
pub fn matches_any<'c>(glob: &str, classes: impl IntoIterator<Item = &'c str>) -> bool {
    let glob = Glob::new(glob);
    classes.into_iter().any(|class| glob.matches(class))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn selection(include: &str, exclude: &str) -> Selection {
        let globs = |list: &str| list.split_terminator(',').map(String::from).collect::<Vec<_>>();
        Selection::new(&globs(include), &globs(exclude))
    }

    #[test]
    fn a_star_crosses_packages() {
        assert!(selection("shop.*", "").has("shop.tax.Rate"));
        assert!(!selection("shop.*", "").has("shopping.List"));
    }

    #[test]
    fn a_class_takes_its_nested_classes_along() {
        assert!(selection("shop.Cart", "").has("shop.Cart$Item"));
        assert!(!selection("shop.Cart", "").has("shop.CartTest"));
        assert!(!selection("", "*.Cart").has("shop.Cart$1"));
        assert!(selection("", "*$Item").has("shop.Cart"));
    }

    #[test]
    fn a_path_means_what_it_does_in_jacoco() {
        for glob in [
            "**/tax/**",
            "**/*Rate.class",
            "shop/**/Rate.*",
            "shop/tax/",
            "**/Ra*",
            "shop\\tax\\*.class",
            "**/shop/**",
        ] {
            assert!(selection(glob, "").has("shop.tax.Rate$1"), "{glob}");
            assert!(!selection(glob, "").has("mail.Box"), "{glob}");
        }
        for glob in ["shop/*.class", "*.class", "**/tax", "**/Rate/**", "**/ta*.class"] {
            assert!(!selection(glob, "").has("shop.tax.Rate"), "{glob}");
        }
        assert!(selection("**/App*", "").has("App"));
    }

    #[test]
    fn exclusion_wins() {
        assert!(!selection("shop.*", "shop/Cart").has("shop.Cart"));
    }
}
