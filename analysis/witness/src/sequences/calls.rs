//! The calls that a test makes to cover a pair, as in "new Cart(); clear(); total(), with no add() between".

use std::fmt;

use ducat_classfile::access;
use ducat_method::members::Base;
use ducat_program::units::{MemberId, Unit};
use rustc_hash::FxHashSet;

use super::Atlas;
use super::journey::{Journey, Visit};

/// A sentence names no more methods to avoid than this.
const SHOWN_OVERWRITERS: usize = 4;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CallSequence {
    pub calls: Vec<Call>,
    /// The other methods that may overwrite the value between the last two calls.
    pub overwriters: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Call {
    /// Dotted.
    pub class: String,
    pub method: String,
    pub descriptor: String,
    /// As in "checkout() through reset()".
    pub text: String,
}

/// One end of a pair.
pub(super) struct End {
    /// The method that has it. A default value has none.
    pub holder: Option<MemberId>,
    /// The parameter that its outermost call gets the object as, if it does.
    pub parameter: Option<String>,
}

/// Puts one journey into words.
pub(super) struct Narrator<'n> {
    pub atlas: Atlas<'n>,
    pub unit: &'n Unit<'n, 'n>,
    /// `None` for an argument.
    pub field: Option<MemberId>,
    pub journey: &'n Journey,
}

impl Narrator<'_> {
    pub fn sequence(&self, write: End, read: End, overwriters: &[MemberId]) -> CallSequence {
        let Journey { first, second, .. } = self.journey;
        // No test makes an aspect.
        let first = &first
            .filter(|visit| second.is_none() || !super::names::makes_aspect(self.atlas.program, visit.entry));
        // An object that the first call only comes upon is not one that the test makes. It makes that call's receiver.
        let is_found = first.is_some_and(|visit| self.comes_upon(&visit, &write));
        let object = self.class_of_object(is_found);
        let is_made = first.is_some_and(|it| it.is_new || self.body_name(it.entry) == "<init>");
        let mut calls: Vec<_> =
            object.filter(|_| !is_made).and_then(|it| self.constructor(it)).into_iter().collect();
        match (first, second) {
            (Some(only), None) => calls.push(self.call(only, &[&write, &read], object, String::new())),
            _ => {
                calls.extend(first.iter().map(|it| {
                    self.call(it, &[&write], object, self.role(it, &write, "writing some", false))
                }));
                calls.extend(second.iter().map(|it| {
                    self.call(it, &[&read], object, self.role(it, &read, "reading that", is_found))
                }));
            }
        }
        CallSequence {
            calls,
            overwriters: if second.is_some() { self.rivals(overwriters, object) } else { Vec::new() },
        }
    }

    /// Overloads are one, and the object's own methods come first.
    fn rivals(&self, overwriters: &[MemberId], object: Option<usize>) -> Vec<String> {
        let visited: Vec<_> =
            self.journey.first.iter().chain(&self.journey.second).map(|visit| visit.entry).collect();
        let family = |method: MemberId| {
            super::names::name_with(
                self.atlas.program,
                method,
                object.filter(|_| !self.is_static(method)),
                None,
            )
        };
        let mut others: Vec<_> = overwriters.iter().copied().filter(|it| !visited.contains(it)).collect();
        others.sort_by_key(|it| !object.is_some_and(|object| self.atlas.program.inherits(object, it.class)));
        let called = Vec::from_iter(visited.into_iter().map(family));
        let mut seen = FxHashSet::default();
        let names = others.into_iter().map(family).filter(|name| seen.insert(name.clone()));
        names.map(|name| if called.contains(&name) { format!("other {name}") } else { name }).collect()
    }

    /// The class to make an object of: one that has the field, and the methods that are called on it.
    fn class_of_object(&self, is_found: bool) -> Option<usize> {
        let program = self.atlas.program;
        let Journey { first, second, .. } = self.journey;
        let on_object = first
            .iter()
            .chain(second)
            .filter(|it| (it.base == Base::This) != is_found && !self.is_static(it.entry));
        let mut needed: Vec<_> = on_object.map(|visit| visit.entry.class).collect();
        let is_shared =
            |field: MemberId| program.field(field).is_static || program.classes[field.class].is_aspect;
        match self.field.filter(|_| second.is_some() && !is_found) {
            Some(field) if program.field(field).is_static => return None,
            // The receivers may be any, so it is that of the first call.
            Some(field) if is_shared(field) => {
                needed = Vec::from_iter(
                    first
                        .iter()
                        .chain(second)
                        .filter(|it| !self.is_static(it.entry))
                        .map(|it| it.entry.class)
                        .filter(|&it| it != field.class),
                )
            }
            Some(field) => needed.insert(0, field.class),
            None => {}
        }
        let derived = needed.iter().find(|&&class| needed.iter().all(|&it| program.inherits(class, it)));
        let derived = *derived.or(needed.first()).filter(|&&class| !program.classes[class].is_aspect)?;
        let fits = |&class: &usize| program.inherits(class, derived) && !program.classes[class].is_abstract;
        // The unit's own class comes before the one that it inherits from, whose methods it may override.
        let own = self.unit.subjects.iter().copied();
        let likeliest = own.clone().filter(|&it| it == derived).chain(own).chain([derived]).find(fits);
        let any = || {
            (0..program.classes.len()).filter(fits).min_by_key(|&it| program.classes[it].name.contains('$'))
        };
        Some(likeliest.or_else(any).unwrap_or(derived))
    }

    /// The constructor that is the easiest to call.
    fn constructor(&self, class: usize) -> Option<Call> {
        let outline = &self.atlas.program.classes[class];
        let constructors = outline.methods.iter().enumerate().filter(|(_, it)| it.name == "<init>");
        let (index, body) = constructors.min_by_key(|(_, it)| {
            (
                it.access & (access::PRIVATE | access::SYNTHETIC) != 0,
                it.access & access::PUBLIC == 0,
                it.shown.is_none(),
                it.descriptor.len(),
            )
        })?;
        let method = MemberId { class, index };
        let is_anonymous =
            outline.name.rsplit('$').next().is_some_and(|it| it.bytes().all(|it| it.is_ascii_digit()));
        Some(self.described(
            method,
            match body.access & access::PRIVATE {
                _ if outline.is_abstract => format!("new {}() {{…}}", outline.simple_name),
                0 if !is_anonymous => self.name(method, None),
                _ => format!("get an instance of {}", outline.simple_name),
            },
        ))
    }

    fn call(&self, visit: &Visit, ends: &[&End], object: Option<usize>, role: String) -> Call {
        let program = self.atlas.program;
        let mut text = match self.body_name(visit.entry) {
            "<clinit>" => format!("load {}", program.classes[visit.entry.class].simple_name),
            "<init>" if program.classes[visit.entry.class].is_abstract => {
                let subclass =
                    object.filter(|&class| class != visit.entry.class).and_then(|it| self.constructor(it));
                let own = self.name(visit.entry, None);
                subclass.map_or(format!("{own} {{…}}"), |it| format!("{} through {own}", it.text))
            }
            _ => self.name(visit.entry, object),
        };
        let holders =
            ends.iter().filter_map(|end| end.holder).filter(|&it| !self.is_code_of(it, visit.entry));
        // A method that it overrides needs its class.
        let beside = |it: MemberId| {
            object.or(Some(visit.entry.class)).filter(|_| {
                it.class == visit.entry.class || self.body_name(it) != self.body_name(visit.entry)
            })
        };
        let mut holders: Vec<_> =
            holders.map(|it| super::names::call_name(self.atlas.program, it, beside(it))).collect();
        holders.dedup();
        if !holders.is_empty() {
            text += &format!(" through {}", holders.join(" and "));
        }
        text += &role;
        self.described(visit.entry, text + if visit.throws { ", which throws" } else { "" })
    }

    /// The weaver may have moved a method's code, and an inter-type method has it in the aspect.
    fn is_code_of(&self, code: MemberId, method: MemberId) -> bool {
        let name = self.atlas.program.method(code).shown.as_ref().and_then(|it| it.0.split_once('.'));
        Some(code) == super::names::body_of(self.atlas.program, method)
            || name.is_some_and(|(_, name)| name == self.body_name(method))
    }

    /// Whether a call gets at the object in some way of its own, as through a field.
    fn comes_upon(&self, visit: &Visit, end: &End) -> bool {
        matches!(visit.base, Base::Held(_) | Base::Unknown)
            && !visit.is_new
            && end.parameter.is_none()
            && self.owner().is_some()
    }

    /// The name of the field's class, unless there is only one such field.
    fn owner(&self) -> Option<&str> {
        let program = self.atlas.program;
        let field = self.field?;
        let class = &program.classes[field.class];
        (!class.is_aspect && !program.field(field).is_static).then_some(&class.simple_name)
    }

    /// How the object takes part in a call, unless it is the one that the test made and calls on.
    fn role(&self, visit: &Visit, end: &End, access: &str, is_found: bool) -> String {
        match (self.owner(), visit.base, &end.parameter) {
            (None, ..) => String::new(),
            (Some(owner), ..) if self.comes_upon(visit, end) => format!(" {access} {owner}"),
            (Some(owner), _, Some(parameter)) => format!(" with that {owner} as {parameter}"),
            (Some(owner), Base::Outer, _) => format!(" on an inner object of that {owner}"),
            (Some(owner), Base::This, _) if is_found => format!(" on that {owner}"),
            _ => String::new(),
        }
    }

    fn name(&self, method: MemberId, object: Option<usize>) -> String {
        super::names::call_name(self.atlas.program, method, object.filter(|_| !self.is_static(method)))
    }

    fn is_static(&self, method: MemberId) -> bool {
        self.atlas.program.method(method).access & access::STATIC != 0
    }

    fn body_name(&self, method: MemberId) -> &str {
        &self.atlas.program.method(method).name
    }

    fn described(&self, method: MemberId, text: String) -> Call {
        let class = self.atlas.program.classes[method.class].name.replace('/', ".");
        let body = self.atlas.program.method(method);
        let (name, descriptor) =
            body.shown.as_ref().map_or((&body.name, &body.descriptor), |it| (&it.0, &it.1));
        Call { class, method: name.clone(), descriptor: descriptor.clone(), text }
    }
}

impl fmt::Display for CallSequence {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.calls.iter().map(|call| call.text.as_str()).collect::<Vec<_>>().join("; "))?;
        let when = if self.calls.len() > 1 { "between" } else { "before it" };
        match self.overwriters.as_slice() {
            [] => Ok(()),
            [only] => write!(out, ", with no {only} {when}"),
            all if all.len() > SHOWN_OVERWRITERS + 1 => {
                let shown = all[..SHOWN_OVERWRITERS].join(", ");
                let others = all.len() - SHOWN_OVERWRITERS;
                write!(out, ", with no {shown} or any of {others} more {when}")
            }
            [earlier @ .., last] => write!(out, ", with no {} or {last} {when}", earlier.join(", ")),
        }
    }
}
