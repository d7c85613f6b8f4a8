//! Puts tuples, their chains and the analysis's feedback into words.

use ducat_classfile::without_package;
use ducat_program::contexts::{
    Chain, ComponentClass, ComponentClassIndex, FieldIndex, Influence, MethodLine,
};

use super::{ContextReport, Tuple};
use crate::wording::{Mood, Phrase, Role, Waypoint};
use crate::{Report, Requirement};

pub(super) const OUTSIDE: &str = "outside the component";

/// What a reader should make of a piece of feedback, to follow the name of a field.
pub fn influence(influence: Influence) -> &'static str {
    match influence {
        Influence::Created => "may be read from an object that was created outside the component",
        Influence::Stored => "may have been stored outside the component",
        Influence::Changed => "may hold an object that code outside the component can change",
    }
}

/// A line with its method, as in `Cart.add:12`.
pub fn line_name(classes: &[ComponentClass], line: MethodLine) -> String {
    format!("{}:{}", method_name(classes, line), line.line)
}

pub(super) fn class_name(classes: &[ComponentClass], class: ComponentClassIndex) -> &str {
    without_package(&classes[class as usize].name)
}

pub(super) fn method_name(classes: &[ComponentClass], line: MethodLine) -> String {
    format!("{}.{}", class_name(classes, line.class), classes[line.class as usize].method(line.method))
}

impl ContextReport {
    /// A field with its class, as in `Cart.total`.
    pub fn field_name(&self, field: FieldIndex) -> String {
        let field = self.analysis.field(field);
        format!("{}.{}", class_name(&self.analysis.classes, field.class), field.name)
    }

    /// A field with its package too, as in `shop.Cart.total`.
    pub fn full_field_name(&self, field: FieldIndex) -> String {
        let field = self.analysis.field(field);
        format!("{}.{}", self.analysis.class(field.class).name, field.name)
    }

    pub fn line_name(&self, line: MethodLine) -> String {
        line_name(&self.analysis.classes, line)
    }

    /// The lines of a chain, as in `Shop.buy:7 > Cart.add:12`.
    pub fn chain_name(&self, chain: Chain) -> String {
        if chain.is_empty() {
            return OUTSIDE.into();
        }
        self.lines(chain).map(|line| self.line_name(line)).collect::<Vec<_>>().join(" > ")
    }

    /// A line as a link, such as `src/shop/Cart.java:12`.
    pub fn place(&self, line: MethodLine) -> String {
        format!("{}:{}", self.path_of(line), line.line)
    }

    fn path_of(&self, line: MethodLine) -> &str {
        self.file_of(line).source.as_ref().unwrap_or(&self.analysis.class(line.class).name)
    }
}

fn as_tuple<'r>(report: &'r Report, requirement: &'r Requirement) -> (&'r ContextReport, Tuple<'r>) {
    let contexts = report.contexts().expect("only context scope has tuples");
    (contexts, contexts.tuple(requirement).expect("context scope has only tuples"))
}

/// A tuple, as in "no test reads `Cart.total` at Shop.pay:9 > Cart.sum:20 as written at Cart.add:12, in an object
/// created at Shop.open:3".
pub(crate) fn sentence(report: &Report, requirement: &Requirement, mood: Mood) -> Phrase {
    let (contexts, tuple) = as_tuple(report, requirement);
    let mut phrase = mood.subject("read", "reads").code(&contexts.field_name(tuple.lines.field));
    let [created, written, read] = tuple.chains;
    for (words, chain) in [(" ", read), (" as written ", written), (", in an object created ", created)] {
        phrase = phrase.text(words);
        phrase = if chain.is_empty() {
            phrase.text(OUTSIDE)
        } else {
            phrase.text("at ").name(&contexts.chain_name(chain))
        };
    }
    phrase
}

/// The calls and the last line of each of a tuple's chains, in the order in which a test takes them.
pub(crate) fn waypoints<'r>(report: &'r Report, requirement: &Requirement) -> Vec<Waypoint<'r>> {
    let contexts = report.contexts().expect("only context scope has tuples");
    let (_, tuple) = as_tuple(report, requirement);
    let field = contexts.field_name(tuple.lines.field);
    let ends = [
        (Role::Call, "create the object".to_owned()),
        (Role::Definition, format!("write {field}")),
        (Role::Use, format!("read {field}")),
    ];
    let file_of_use = contexts.path_of(tuple.lines.read);
    let mut waypoints = Vec::new();
    for ((role, action), chain) in ends.into_iter().zip(tuple.chains) {
        let lines: Vec<_> = contexts.lines(chain).collect();
        for (position, &line) in lines.iter().enumerate() {
            let (role, action) = match lines.get(position + 1) {
                Some(&callee) => {
                    (Role::Call, format!("call {}", method_name(&contexts.analysis.classes, callee)))
                }
                None => (role, action.clone()),
            };
            let path = contexts.path_of(line);
            waypoints.push(Waypoint {
                role,
                source: if path == file_of_use { None } else { Some(path) },
                line: line.line,
                order: format!("{action} at {}", contexts.line_name(line)),
            });
        }
    }
    waypoints
}
