//! Finds the classes and methods that patterns and annotations leave out, with all that is nested in them.

use std::sync::atomic::{AtomicBool, Ordering};

use ducat_classfile::{Attribute, ClassFile, display, outermost_class};
use ducat_data::{ClassId, ExecutionData};
use ducat_method::source_names::WrittenMethod;
use ducat_method::{Class, aspects};
use ducat_project::Pattern;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::MarksByClass;
use super::annotation::AnnotationName;
use super::lambdas::{add_lambdas, reference_to};
use crate::Report;

pub(super) struct IgnoreRules {
    patterns: Vec<Rule<Pattern>>,
    annotations: Vec<Rule<AnnotationName>>,
}

struct Rule<T> {
    text: String,
    matcher: T,
    has_matched: AtomicBool,
}

impl<T> Rule<T> {
    fn all(texts: &[String], read: fn(&str) -> T) -> Vec<Self> {
        texts
            .iter()
            .map(|text| Self { text: text.clone(), matcher: read(text), has_matched: false.into() })
            .collect()
    }

    /// Tries every rule, so that each knows whether it is of any use.
    fn any(rules: &[Self], test: impl Fn(&T) -> bool) -> bool {
        let matching = rules.iter().filter(|rule| test(&rule.matcher));
        matching.inspect(|rule| rule.has_matched.store(true, Ordering::Relaxed)).count() > 0
    }

    fn idle(rules: &[Self]) -> impl Iterator<Item = &String> {
        rules.iter().filter(|rule| !rule.has_matched.load(Ordering::Relaxed)).map(|rule| &rule.text)
    }
}

impl IgnoreRules {
    pub fn new(patterns: &[String], annotations: &[String]) -> Self {
        Self {
            patterns: Rule::all(patterns, Pattern::new),
            annotations: Rule::all(annotations, AnnotationName::new),
        }
    }

    /// Gives a warning for each rule that matches nothing in the whole of the data.
    pub(super) fn mark(
        &self,
        report: &Report,
        data: &ExecutionData,
        marks: &mut MarksByClass,
    ) -> Vec<String> {
        if self.patterns.is_empty() && self.annotations.is_empty() {
            return Vec::new();
        }
        let mut families = FxHashMap::<_, Vec<_>>::default();
        for (&id, file) in data.classes.iter().filter_map(|(id, stored)| Some((id, stored.file.as_ref()?))) {
            families.entry(outermost_class(&file.name)).or_default().push((id, &file.bytes[..]));
        }
        let mut found: FxHashMap<_, _> =
            families.par_iter().flat_map_iter(|(_, family)| self.of_family(family)).collect();
        for class in &report.classes {
            if let Some(methods) = found.remove(&class.id) {
                marks.entry(class.id).or_default().methods = methods;
            }
        }
        let patterns = Rule::idle(&self.patterns).map(|text| {
            format!(
                "the pattern to ignore, {text}, matches nothing. Write it as in 'shop.gen.*' or '*.toString'."
            )
        });
        let annotations = Rule::idle(&self.annotations).map(|text| {
            format!("no class or method has the annotation to ignore, {text}. It needs CLASS or RUNTIME retention.")
        });
        patterns.chain(annotations).collect()
    }

    /// The ignored methods of a top-level class and of the classes in it.
    fn of_family(&self, family: &[(ClassId, &[u8])]) -> Vec<(ClassId, FxHashSet<usize>)> {
        let mut classes: Vec<_> =
            family.iter().filter_map(|&(id, bytes)| Some((id, Class::parse(bytes).ok()?))).collect();
        // An enclosing class has the shorter name.
        classes.sort_by_key(|(_, class)| class.file.name.len());
        let mut whole = Vec::<&[u8]>::new();
        let mut enclosing = FxHashSet::default();
        let mut found = Vec::new();
        for (id, analysed) in &classes {
            let class = &analysed.file;
            let name = class.name.dotted();
            let is_in =
                |outer: &&[u8]| class.name.strip_prefix(*outer).is_some_and(|rest| rest.starts_with(b"$"));
            // `|` and not `||`, so that every rule is tried.
            let is_whole = Rule::any(&self.patterns, |pattern| pattern.has_class(&name))
                | self.is_annotated(class, &class.attributes)
                | whole.iter().any(is_in)
                | class.enclosing_method().is_some_and(|method| enclosing.contains(&method));
            if is_whole {
                whole.push(class.name);
            }
            let is_owner = |pattern: &Pattern| pattern.has_methods_of(&name);
            let has_methods = self.patterns.iter().any(|rule| is_owner(&rule.matcher));
            let is_named = |index: usize| {
                let has = |pattern: &Pattern| {
                    let (method, descriptor) = aspects::source_signature(analysed, index);
                    let written = WrittenMethod::of(analysed, index);
                    let has_method = pattern.has_method(&method, descriptor.as_bytes())
                        || pattern.has_method(&written.name, written.descriptor.as_bytes());
                    has_method && is_owner(pattern)
                };
                let declared = &class.methods[aspects::declaration(analysed, index)];
                (has_methods && Rule::any(&self.patterns, has))
                    | self.is_annotated(class, &declared.attributes)
            };
            let mut methods: FxHashSet<_> =
                (0..class.methods.len()).filter(|&index| is_named(index) || is_whole).collect();
            if !is_whole {
                add_lambdas(class, &mut methods);
                enclosing.extend(methods.iter().map(|&index| reference_to(class, &class.methods[index])));
            }
            if !methods.is_empty() {
                found.push((*id, methods));
            }
        }
        found
    }

    fn is_annotated<'a>(&self, class: &ClassFile<'a>, attributes: &[Attribute<'a>]) -> bool {
        if self.annotations.is_empty() {
            return false;
        }
        let present = class.annotations(attributes);
        Rule::any(&self.annotations, |name| {
            present.iter().any(|descriptor| name.matches(&display(descriptor)))
        })
    }
}
