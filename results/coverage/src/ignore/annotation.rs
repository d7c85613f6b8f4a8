//! The pattern that names an annotation.

use wildmatch::WildMatch;

/// A simple or a full name, with or without `@`.
pub(super) struct AnnotationName([WildMatch; 2]);

impl AnnotationName {
    pub fn new(text: &str) -> Self {
        let name = text.trim().trim_start_matches('@').replace(['/', '$'], ".");
        Self([WildMatch::new(&format!("*.{name}")), WildMatch::new(&name)])
    }

    pub fn matches(&self, descriptor: &str) -> bool {
        let name = descriptor.strip_prefix('L').unwrap_or(descriptor).trim_end_matches(';');
        self.0.iter().any(|glob| glob.matches(&name.replace(['/', '$'], ".")))
    }
}
