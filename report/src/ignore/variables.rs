//! Finds the variable that a comment names.

use ducat_instrumenter::ClassId;
use ducat_project::IgnoreComment;

use crate::{ClassReport, MethodReport};

type Place<'r> = (&'r ClassReport, &'r MethodReport);

/// Its definitions: in the method around the comment, in the one that it heads, or for a comment on a
/// field's declaration in the whole file.
pub(super) fn find(classes: &[&ClassReport], comment: &IgnoreComment, name: &str) -> Vec<(ClassId, usize)> {
    let all: Vec<Place> =
        classes.iter().flat_map(|&class| class.methods.iter().map(move |it| (class, it))).collect();
    let line = u16::try_from(comment.code_line).unwrap_or(u16::MAX);
    let is_around =
        |&(_, method): &Place| method.line <= line && Some(&line) <= method.lines.keys().next_back();
    // The lines of field initialisers make these seem to be everywhere.
    let is_initialiser = |&(_, method): &Place| method.name.starts_with('<');
    let (initialisers, around): (Vec<Place>, Vec<_>) =
        all.iter().copied().filter(is_around).partition(is_initialiser);
    let next_line = all.iter().map(|(_, method)| method.line).filter(|&first| first >= line).min();
    let next: Vec<_> = all.iter().copied().filter(|(_, method)| Some(method.line) == next_line).collect();

    let is_local = |variable: &str| variable == name;
    let is_field = |variable: &str| variable.rsplit_once('.').is_some_and(|(_, field)| field == name);
    let local_or_field = |places: &[Place]| {
        let places = with_lambdas(&all, places);
        non_empty(definitions(&places, is_local)).or_else(|| non_empty(definitions(&places, is_field)))
    };
    let declared_field =
        || non_empty(definitions(&all, |it| is_field(it) || (name.contains('.') && is_local(it))));
    let constructors: Vec<_> =
        initialisers.into_iter().filter(|(_, it)| it.lines.contains_key(&line)).collect();
    let found = match local_or_field(&around) {
        Some(found) => Some(found),
        None if is_signature(&comment.code) => local_or_field(&next),
        None if !around.is_empty() => None,
        None => non_empty(definitions(&with_lambdas(&all, &constructors), is_local))
            .or_else(declared_field)
            .or_else(|| local_or_field(&next)),
    };
    found.or_else(|| local_or_field(&constructors)).unwrap_or_default()
}

/// Whether a line of code looks like a part of a method's signature, and not like a field's declaration.
fn is_signature(code: &str) -> bool {
    let before_value = code.split('=').next().unwrap_or(code);
    !code.ends_with(';') && (before_value.contains(['(', ')']) || code.ends_with(','))
}

/// Adds the lambdas that start within these methods, which see their variables.
fn with_lambdas<'r>(all: &[Place<'r>], places: &[Place<'r>]) -> Vec<Place<'r>> {
    let is_within = |(_, inner): &&Place| {
        places.iter().any(|(_, outer)| {
            let spans = outer.line <= inner.line && Some(&inner.line) <= outer.lines.keys().next_back();
            std::ptr::eq(*inner, *outer)
                || (spans && inner.name.contains('$') && !outer.name.starts_with('<'))
        })
    };
    all.iter().filter(is_within).copied().collect()
}

fn definitions(places: &[Place], is_meant: impl Fn(&str) -> bool) -> Vec<(ClassId, usize)> {
    let mut found = Vec::new();
    for (class, method) in places {
        let indexes = method.pairs.iter().map(|pair| pair.definition).chain(method.unused.iter().copied());
        found
            .extend(indexes.filter(|&it| is_meant(&class.definitions[it].variable)).map(|it| (class.id, it)));
    }
    found
}

fn non_empty<T>(items: Vec<T>) -> Option<Vec<T>> {
    (!items.is_empty()).then_some(items)
}
