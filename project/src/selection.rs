//! Chooses classes by globs on their dotted names.

use wildmatch::WildMatch;

#[derive(Debug, Clone, Default)]
pub struct Selection {
    include: Vec<WildMatch>,
    exclude: Vec<WildMatch>,
}

/// Whether a user's name for a class can mean this one. It may lack the package, and have `.` before a nested name.
pub fn may_name(asked: &str, class: &str) -> bool {
    let dotted = |name: &str| format!(".{}", name.replace('$', "."));
    dotted(class).ends_with(&dotted(asked))
}

impl Selection {
    /// With nothing to include, everything is.
    pub fn new(include: &[String], exclude: &[String]) -> Self {
        // People paste names in the JVM's form, too.
        let compile =
            |globs: &[String]| globs.iter().map(|it| WildMatch::new(&it.trim().replace('/', "."))).collect();
        Self { include: compile(include), exclude: compile(exclude) }
    }

    /// Includes what globs match, of which a simple name will do, as it does in a report's own rows.
    pub fn of_names(globs: &[impl AsRef<str>]) -> Self {
        let globs = globs.iter().map(|glob| glob.as_ref().trim());
        let in_any_package = globs.clone().filter(|glob| !glob.contains('.')).map(|glob| format!("*.{glob}"));
        Self::new(&in_any_package.chain(globs.map(String::from)).collect::<Vec<_>>(), &[])
    }

    /// A glob that matches a class also matches the classes nested in it.
    pub fn has(&self, class: &str) -> bool {
        let enclosing = || class.match_indices('$').map(|(end, _)| &class[..end]).chain([class]);
        let matches =
            |globs: &[WildMatch]| globs.iter().any(|glob| enclosing().any(|name| glob.matches(name)));
        (self.include.is_empty() || matches(&self.include)) && !matches(&self.exclude)
    }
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
    fn exclusion_wins() {
        assert!(!selection("shop.*", "shop/Cart").has("shop.Cart"));
    }
}
