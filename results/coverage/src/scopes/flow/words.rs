//! Puts the way of a value into words.

use ducat_method::values::Maker;

use super::{Handover, HandoverKind};
use crate::wording::{Role, Waypoint, call_of};
use crate::{ClassReport, MethodReport, Pair};

/// The origin of a pair and its copies. Empty for a pair of another scope.
pub(crate) fn waypoints<'r>(
    class: &'r ClassReport,
    method: &MethodReport,
    pair: Pair<'r>,
) -> Vec<Waypoint<'r>> {
    let Some(site) = class.site_of(pair.definition) else { return Vec::new() };
    let Some(maker) = &site.maker else { return Vec::new() };
    let elsewhere = |source: &'r Option<String>| source.as_deref().filter(|_| *source != class.source);
    let mut current = (class.name.as_str(), method.name.as_str());
    let mut place = |line: u16, in_class: &'r str, in_method: &'r str| {
        let has_moved = std::mem::replace(&mut current, (in_class, in_method)) != (in_class, in_method);
        if has_moved {
            format!("at {line} in {}", call_of(in_class, in_method, Some(&class.name)))
        } else {
            format!("at {line}")
        }
    };

    let at = class.definitions[pair.definition].at;
    let line = at.map_or(site.line, |at| at.line);
    let mut copies = pair.requirement.through();
    // The origin's own assignment is one step with it.
    let mut assigned = String::new();
    if let [first, rest @ ..] = copies
        && let Handover { kind: HandoverKind::Assignment, name: Some(name), line: its_line, .. } = &**first
        && *its_line == line
        && at.is_some()
    {
        assigned = format!(" for {name}");
        copies = rest;
    }
    let start = place(line, &site.class, &site.method_name);
    let order = match maker {
        Maker::Parameter(name) => {
            format!("pass {name} to {}", call_of(&site.class, &site.method_name, Some(&class.name)))
        }
        Maker::Constant(text) | Maker::Expression(text) => format!("choose {text}{assigned} {start}"),
        Maker::Operation => format!("compute the value{assigned} {start}"),
    };
    let mut waypoints =
        vec![Waypoint { role: Role::Definition, source: elsewhere(&site.source), line, order }];
    for copy in copies {
        let place = place(copy.line, &copy.class, &copy.method);
        let name = copy.name.as_deref().unwrap_or("it");
        let order = match copy.kind {
            HandoverKind::Assignment => format!("assign it to {name} {place}"),
            HandoverKind::Argument => format!("pass it to {name} {place}"),
            HandoverKind::Return => format!("return it {place}"),
            HandoverKind::Result => format!("get it from {name} {place}"),
            HandoverKind::Capture => format!("capture it {place}"),
            HandoverKind::FieldWrite => format!("store it in {name} {place}"),
            HandoverKind::FieldRead => format!("fetch it from {name} {place}"),
        };
        waypoints.push(Waypoint {
            role: Role::Copy,
            source: elsewhere(&copy.source),
            line: copy.line,
            order,
        });
    }
    waypoints
}
