//! Code that reads no variable has no pair. Only the totals of its method show that it has lost its test.

use ducat_text::plural;

use super::comparison::Finding;
use super::inventory::Group;
use crate::wording::{Phrase, signature};
use crate::{Criterion, Report, Requirement, Totals};

/// The lines and branches that an unedited method no longer runs, unless a pair that `is_new` or accepted tells of it.
pub fn of(
    group: &Group,
    [before, now]: [Totals; 2],
    is_new: impl Fn(&Requirement) -> bool,
    report: &Report,
) -> Option<Finding> {
    // Where a total differs, the code was laid out anew or is ignored in part.
    let lost = [Criterion::Line, Criterion::Branch]
        .into_iter()
        .filter(|&criterion| {
            before[criterion].total == now[criterion].total
                && before[criterion].covered > now[criterion].covered
        })
        .map(|criterion| {
            plural((before[criterion].covered - now[criterion].covered) as usize, criterion.noun())
        });
    let lost = Vec::from_iter(lost);
    let methods = group.methods.iter().map(|place| {
        let class = &report.classes[place.class];
        (class, &class.methods[place.method])
    });
    let mut requirements = methods.clone().flat_map(|(_, method)| &method.requirements);
    if lost.is_empty()
        || requirements.any(|requirement| is_new(requirement) || requirement.acceptance().is_some())
    {
        return None;
    }
    let missed = |totals: Totals| totals[Criterion::Line].missed() + totals[Criterion::Branch].missed();
    let (class, method) = methods.max_by_key(|(_, method)| missed(method.totals))?;
    let start = format!("no test runs {} of ", lost.join(" and "));
    let message = Phrase::default().text(&start).code(&signature(class, method)).text(" any more");
    Some(Finding::of_method(class, method, message))
}
