//! The languages, and their grammars.

use std::path::Path;
use std::sync::LazyLock;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Java,
    Kotlin,
    Scala,
    Groovy,
    /// It is read with Java's grammar, to which pointcuts and the headers of advice are errors.
    AspectJ,
}

/// A grammar with its names, which tree-sitter would measure and validate anew for each node.
pub(crate) struct Grammar {
    pub rules: tree_sitter::Language,
    kinds: Vec<String>,
    fields: Vec<String>,
}

static JAVA: LazyLock<Grammar> = LazyLock::new(|| Grammar::of(tree_sitter_java_orchard::LANGUAGE.into()));
static KOTLIN: LazyLock<Grammar> = LazyLock::new(|| Grammar::of(tree_sitter_kotlin_sg::LANGUAGE.into()));
static SCALA: LazyLock<Grammar> = LazyLock::new(|| Grammar::of(tree_sitter_scala::LANGUAGE.into()));
static GROOVY: LazyLock<Grammar> = LazyLock::new(|| Grammar::of(dekobon_tree_sitter_groovy::LANGUAGE.into()));

impl Language {
    /// The language of a file, by its extension. An unknown one is read as Java.
    pub fn of(path: &Path) -> Self {
        match path.extension().and_then(|extension| extension.to_str()) {
            Some("kt" | "kts") => Self::Kotlin,
            Some("scala" | "sc") => Self::Scala,
            Some("groovy" | "gradle") => Self::Groovy,
            Some("aj") => Self::AspectJ,
            _ => Self::Java,
        }
    }

    pub(crate) fn grammar(self) -> &'static Grammar {
        match self {
            Self::Java | Self::AspectJ => &JAVA,
            Self::Kotlin => &KOTLIN,
            Self::Scala => &SCALA,
            Self::Groovy => &GROOVY,
        }
    }
}

impl Grammar {
    fn of(rules: tree_sitter::Language) -> Self {
        let kinds = (0..rules.node_kind_count() as u16).map(|id| rules.node_kind_for_id(id));
        let fields = (0..=rules.field_count() as u16).map(|id| rules.field_name_for_id(id));
        Self {
            kinds: kinds.map(|name| name.unwrap_or_default().into()).collect(),
            fields: fields.map(|name| name.unwrap_or_default().into()).collect(),
            rules,
        }
    }

    pub fn kind(&self, id: u16) -> &str {
        self.kinds.get(usize::from(id)).map_or("ERROR", String::as_str)
    }

    /// Empty for 0, which stands for no field.
    pub fn field(&self, id: u16) -> &str {
        &self.fields[usize::from(id)]
    }
}
