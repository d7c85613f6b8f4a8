//! Finds the variable that a comment names.

use ducat_collector::ClassId;
use ducat_method::members::WriterId;
use ducat_project::IgnoreComment;

use crate::{ClassReport, MethodReport, Origin};

type Place<'r> = (&'r ClassReport, &'r MethodReport);

/// A way in which a method has a variable. A definition is an index into [`ClassReport::definitions`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Mention {
    Definition(usize),
    /// Of a definition that class scope follows. Other methods may read it too, and a comment is not about them.
    Read {
        method: usize,
        definition: usize,
    },
    Write(WriterId),
}

/// Its mentions: in the method around the comment, in the one that it heads, or for a comment on a
/// field's declaration in the whole file.
pub(super) fn find(
    classes: &[&ClassReport],
    origins: &[&Origin],
    comment: &IgnoreComment,
    name: &str,
) -> Vec<(ClassId, Mention)> {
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
        non_empty(mentions(&places, origins, is_local))
            .or_else(|| non_empty(mentions(&places, origins, is_field)))
    };
    let declared_field =
        || non_empty(mentions(&all, origins, |it| is_field(it) || (name.contains('.') && is_local(it))));
    let constructors: Vec<_> =
        initialisers.into_iter().filter(|(_, it)| it.lines.contains_key(&line)).collect();
    let found = match local_or_field(&around) {
        Some(found) => Some(found),
        None if is_signature(&comment.code) => local_or_field(&next),
        None if !around.is_empty() => None,
        None => non_empty(mentions(&with_lambdas(&all, &constructors), origins, is_local))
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

/// `origins` are the definitions of the file that class scope follows.
fn mentions(
    places: &[Place],
    origins: &[&Origin],
    is_meant: impl Fn(&str) -> bool,
) -> Vec<(ClassId, Mention)> {
    let mut found = Vec::new();
    for (class, method) in places {
        let indexes = method.pairs.iter().map(|pair| pair.definition).chain(method.unused.iter().copied());
        let read = indexes.filter(|&it| is_meant(&class.definitions[it].variable)).map(|definition| {
            match class.origin_of(definition) {
                Some(_) => Mention::Read { method: method.index, definition },
                None => Mention::Definition(definition),
            }
        });
        let is_written = |it: &&&Origin| {
            (it.class_id, it.method) == (class.id, Some(method.index))
                && !it.is_default
                && is_meant(&it.variable)
        };
        let written = origins.iter().filter(is_written).map(|origin| Mention::Write(origin.id));
        found.extend(read.chain(written).map(|mention| (class.id, mention)));
    }
    found
}

fn non_empty<T>(items: Vec<T>) -> Option<Vec<T>> {
    (!items.is_empty()).then_some(items)
}
