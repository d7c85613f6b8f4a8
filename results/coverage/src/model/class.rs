//! One class of a report, and the definitions that its requirements start at.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use ducat_classfile::{ClassNameBuf, as_in_source};
use ducat_data::{ClassChanges, ClassId, Tag, WriterId};
use ducat_method::Class;
use ducat_method::alignment::Alignment;
use ducat_method::frameworks::Framework;
use ducat_method::items::Definition;
use ducat_method::values::Maker;
use ducat_program::contexts::{FieldIndex, MethodLine};
use ducat_project::SourceFile;
use ducat_syntax::Quotes;
use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::aligned_file::AlignedFile;
use super::{MethodReport, Requirement};
use crate::Totals;

index_vec::define_index_type! {
    /// An index into [`ClassReport::definitions`].
    #[derive(serde::Serialize, serde::Deserialize)]
    pub struct DefinitionIndex = u32;
}

#[derive(Debug)]
pub struct ClassReport {
    /// The binary name, such as `shop.Cart$Item`.
    pub name: String,
    /// The source file's path, or only its place in its package if it was not found.
    pub source: Option<String>,
    /// Where to read the source, if it was found and is the text that was measured.
    pub source_file: Option<SourceFile>,
    /// Those of all the report's classes, since a definition may be in another.
    pub(crate) aligned_files: Arc<FxHashMap<ClassId, Arc<AlignedFile>>>,
    /// The key of the class's bytes in the data that the report was made of.
    pub id: ClassId,
    /// The folder of its Maven, Gradle or sbt module. Empty for the top one, and outside such builds.
    pub module: String,
    /// The class file's path.
    pub file: String,
    pub loaded: bool,
    /// Whether a test has entered any of its methods but the static initialiser.
    pub has_run: bool,
    /// Whether it ran with other bytes than `file` has.
    pub mismatch: bool,
    pub methods: Vec<MethodReport>,
    /// The definitions that reach the uses of this class, and the unused ones of its methods.
    pub definitions: IndexVec<DefinitionIndex, Definition>,
    /// Where those definitions are that the scope follows from one method to another.
    pub definition_sites: BTreeMap<DefinitionIndex, Arc<DefinitionSite>>,
    /// The calls and writes that state scope took for definitions.
    pub changes: ClassChanges,
    /// Whether a merged run took other changes for definitions, and so does not count for them.
    pub has_other_changes: bool,
    pub totals: Totals,
}

/// The method of a definition that is followed to other methods. It may be in another class than the use.
#[derive(Debug)]
pub struct DefinitionSite {
    pub key: SiteKey,
    /// The binary name of the method's class.
    pub class: String,
    pub class_id: ClassId,
    /// The path of that class's source, in the form of [`ClassReport::source`].
    pub source: Option<String>,
    /// The method's position in the class file. A default value has that of the first constructor or static initialiser.
    pub method: Option<usize>,
    pub method_name: String,
    pub descriptor: String,
    /// The method's first line.
    pub line: u16,
    /// What the variable is called in that method.
    pub variable: String,
    /// The field's full name, such as `shop.Cart.total`. `None` for an argument.
    pub field: Option<String>,
    /// Whether the definition is a field's default value.
    pub is_default: bool,
    /// Present if the definition is what a framework puts into a field.
    pub framework: Option<Framework>,
    /// Present if the definition is an origin of flow scope.
    pub maker: Option<Maker>,
}

impl DefinitionSite {
    /// Whether no code has the definition, so that it stands at the declaration of its field.
    pub fn is_at_declaration(&self) -> bool {
        self.is_default || self.framework.is_some()
    }
}

/// Identifies a followed definition in the whole report, whichever classes use it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SiteKey {
    /// One instruction, parameter or default value.
    Writer(WriterId),
    /// All the writes of one field on one line.
    Line(FieldIndex, MethodLine),
    Origin(Tag),
}

impl ClassReport {
    /// Its name in results for people. The files of one multi-file class of Kotlin's share it.
    pub fn name_in_source(&self) -> Cow<'_, str> {
        as_in_source(&self.name)
    }

    /// `None` for a definition that stays within this class's own methods.
    pub fn site_of(&self, definition: DefinitionIndex) -> Option<&DefinitionSite> {
        self.definition_sites.get(&definition).map(Arc::as_ref)
    }

    /// The class whose code has a definition.
    pub fn class_of(&self, definition: DefinitionIndex) -> ClassId {
        self.site_of(definition).map_or(self.id, |site| site.class_id)
    }

    /// The line of a definition, unless it has none in this class's source file.
    pub fn line_of(&self, definition: DefinitionIndex) -> Option<u16> {
        if let Some(site) = self.site_of(definition) {
            let has_same_source = site.source.is_some() && site.source == self.source;
            if site.class_id != self.id && !has_same_source {
                return None;
            }
        }
        Some(self.definitions[definition].at?.line)
    }

    /// The method at a position in the class file, if the report has it.
    pub fn method(&self, index: usize) -> Option<&MethodReport> {
        self.methods.iter().find(|method| method.index == index)
    }

    /// The source's path, or else the class file's.
    pub fn path(&self) -> &str {
        self.source.as_ref().unwrap_or(&self.file)
    }

    /// The source's path. A class that names no source is taken to be where Java would have it.
    pub fn source_or_default(&self) -> String {
        self.source
            .clone()
            .unwrap_or_else(|| format!("{}.java", ClassNameBuf::parse(&self.name).outermost().internal()))
    }

    /// What its source says of its reads and tests. The first call for a file parses that.
    pub fn alignment(&self) -> &Arc<Alignment> {
        static WITHOUT_SOURCE: LazyLock<Arc<Alignment>> = LazyLock::new(Arc::default);
        self.aligned_files
            .get(&self.id)
            .and_then(|file| file.alignment_of(self.id))
            .unwrap_or(&WITHOUT_SOURCE)
    }

    /// The quotes of this class's source, or of another's in the report.
    pub(crate) fn quotes_in(&self, class: ClassId) -> Option<&Quotes> {
        self.aligned_files.get(&class)?.quotes()
    }

    /// The line on which a requirement's use is written. A class file may have another line of its statement.
    pub fn line_of_use(&self, method: &MethodReport, requirement: &Requirement) -> u16 {
        match requirement.as_pair() {
            Some(pair) => self.alignment().written(method.index, pair.at).line,
            None => requirement.at.line,
        }
    }

    /// The lines of a method that have code or a read.
    pub fn lines_with_code(&self, method: &MethodReport) -> impl Iterator<Item = u16> {
        method.lines.keys().copied().chain(self.alignment().lines_of_reads(method.index))
    }

    /// Why one of its requirements is infeasible, if it is.
    pub fn obstacle_to(&self, requirement: &Requirement) -> Option<String> {
        requirement.obstacle().map(|obstacle| obstacle.words(self.alignment()))
    }

    /// The [parsed](Self::parse) class with its alignment, for what is to be put into words.
    pub fn parse_aligned<'b>(&self, bytes: &'b [u8]) -> Option<Class<'b>> {
        let mut class = self.parse(bytes)?;
        class.alignment = Arc::clone(self.alignment());
        Some(class)
    }

    /// The class as this report saw it, from the bytes that it was made of.
    pub fn parse<'b>(&self, bytes: &'b [u8]) -> Option<Class<'b>> {
        let mut class = Class::parse(bytes).ok()?;
        class.changes = self.changes.clone();
        Some(class)
    }

    pub(crate) fn add_followed_definition(
        &mut self,
        definition: Definition,
        site: Arc<DefinitionSite>,
    ) -> DefinitionIndex {
        let index = self.definitions.push(definition);
        self.definition_sites.insert(index, site);
        index
    }
}
