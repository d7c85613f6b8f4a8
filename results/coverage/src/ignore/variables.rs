//! Finds the variable that a comment names.

use ducat_data::{ClassId, IgnoreComment};

use crate::{ClassReport, DefinitionIndex, DefinitionSite, MethodReport, Requirement, SiteKey};

type Place<'r> = (&'r ClassReport, &'r MethodReport);

/// A way in which a method has a variable.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Mention {
    /// A definition that stays within its method.
    Definition(DefinitionIndex),
    /// One method's reads of a followed definition. Other methods may read it too, and a comment is not about them.
    Read { method: usize, definition: DefinitionIndex },
    /// A followed definition, whoever reads it.
    Write(SiteKey),
}

/// The mentions of a variable: in the method around the comment, in the one that it heads, or for a comment on a
/// field's declaration in the whole file. `sites` has the file's followed definitions.
pub(super) fn find(
    classes: &[&ClassReport],
    sites: &[&DefinitionSite],
    comment: &IgnoreComment,
    name: &str,
) -> Vec<(ClassId, Mention)> {
    let all: Vec<Place> =
        classes.iter().flat_map(|&class| class.methods.iter().map(move |method| (class, method))).collect();
    let line = u16::try_from(comment.code_line).unwrap_or(u16::MAX);
    let is_around = |&(_, method): &Place| method.line <= line && Some(line) <= method.last_line();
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
        non_empty(mentions(&places, sites, is_local))
            .or_else(|| non_empty(mentions(&places, sites, is_field)))
    };
    let declared_field = || {
        non_empty(mentions(&all, sites, |variable| {
            is_field(variable) || (name.contains('.') && is_local(variable))
        }))
    };
    let constructors: Vec<_> =
        initialisers.into_iter().filter(|(_, method)| method.lines.contains_key(&line)).collect();
    let found = match local_or_field(&around) {
        Some(found) => Some(found),
        None if is_signature(&comment.code) => local_or_field(&next),
        None if !around.is_empty() => None,
        None => non_empty(mentions(&with_lambdas(&all, &constructors), sites, is_local))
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
            let spans = outer.line <= inner.line && Some(inner.line) <= outer.last_line();
            std::ptr::eq(*inner, *outer)
                || (spans && inner.name.contains('$') && !outer.name.starts_with('<'))
        })
    };
    all.iter().filter(is_within).copied().collect()
}

fn mentions(
    places: &[Place],
    sites: &[&DefinitionSite],
    is_meant: impl Fn(&str) -> bool,
) -> Vec<(ClassId, Mention)> {
    let mut found = Vec::new();
    for (class, method) in places {
        let read = method.requirements.iter().filter_map(Requirement::definition);
        for definition in read.chain(method.unused.iter().copied()) {
            if is_meant(&class.definitions[definition].variable) {
                let mention = match class.site_of(definition) {
                    Some(_) => Mention::Read { method: method.index, definition },
                    None => Mention::Definition(definition),
                };
                found.push((class.id, mention));
            }
        }
        for site in sites {
            let is_here = site.class_id == class.id && site.method == Some(method.index);
            if is_here && !site.is_at_declaration() && is_meant(&site.variable) {
                found.push((class.id, Mention::Write(site.key)));
            }
        }
    }
    found
}

fn non_empty<T>(items: Vec<T>) -> Option<Vec<T>> {
    (!items.is_empty()).then_some(items)
}
