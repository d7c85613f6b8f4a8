//! A class, with the traits that decide how its methods are read.

use std::sync::Arc;

use ducat_classfile::{ClassFile, Constant, Member, display};
use ducat_data::{ClassChanges, MethodChanges};

use crate::Language;
use crate::alignment::Alignment;
use crate::aspects::Weaving;
use crate::inlining::SourceMap;
use crate::kotlin_metadata::Metadata;

pub struct Class<'a> {
    pub file: ClassFile<'a>,
    /// Whether it was compiled with the names of local variables.
    pub keeps_names: bool,
    /// Whether it was compiled with line numbers.
    pub keeps_lines: bool,
    pub language: Language,
    /// Present if Kotlin inlined code into it.
    pub source_map: Option<SourceMap<'a>>,
    /// Empty unless it is Kotlin's.
    pub(crate) metadata: Metadata<'a>,
    pub weaving: Weaving<'a>,
    /// What else its flows take for definitions. Empty in method scope.
    pub changes: ClassChanges,
    /// What its source says, for the words about it. Empty unless a caller sets it.
    pub alignment: Arc<Alignment>,
}

impl<'a> Class<'a> {
    pub fn parse(bytes: &'a [u8]) -> ducat_classfile::Result<Self> {
        let file = ClassFile::parse(bytes)?;
        let mentions = |text: &[u8]| file.pool.iter().any(|(_, constant)| constant == Constant::Utf8(text));
        let language = Language::of(&file);
        // Kotlin and Scala leave a table out of a class that has nothing to put in it.
        let has_tables = language != Language::Java && file.source_file().is_some();
        let keeps_lines = has_tables || mentions(b"LineNumberTable");
        let keeps_names = (has_tables && language == Language::Kotlin) || mentions(b"LocalVariableTable");
        let source_map = if language == Language::Kotlin { SourceMap::of(&file) } else { None };
        let metadata = if language == Language::Kotlin { Metadata::of(&file) } else { Metadata::default() };
        let weaving = Weaving::of(&file);
        let keeps_names = keeps_names && !weaving.has_only_made_up_names(&file);
        Ok(Self {
            file,
            keeps_names,
            keeps_lines,
            language,
            source_map,
            metadata,
            weaving,
            changes: ClassChanges::new(),
            alignment: Arc::default(),
        })
    }

    /// Whether Kotlin has a method or its class as `internal`, which the class file shows as public.
    pub fn is_internal(&self, method: &Member) -> bool {
        self.metadata.is_internal
            || self.metadata.functions_of(method).iter().any(|function| function.is_internal)
    }

    pub(crate) fn changes_of(&self, member: &Member) -> Option<&MethodChanges> {
        self.changes.get(&(self.file.methods.element_offset(member)? as u16))
    }

    /// The name of the file that has its own code, which in a class that Kotlin copied is the caller's.
    pub fn source_file(&self) -> Option<&'a [u8]> {
        let of_caller = self.source_map.as_ref().and_then(SourceMap::caller_file);
        of_caller.map(str::as_bytes).or_else(|| self.file.source_file())
    }

    /// The path of its source file from the root of the sources, as in `shop/Cart.java`.
    pub fn source_in_package(&self) -> Option<String> {
        let file_name = display(self.source_file()?);
        let package = self.file.name.package();
        Some(if package.is_empty() {
            file_name.into()
        } else {
            format!("{}/{file_name}", package.internal())
        })
    }
}
