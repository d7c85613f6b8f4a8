//! Finds what a command's argument names: a requirement, a line, some methods, or all of a class, a file or a package.

use std::collections::BTreeSet;
use std::path::Path;

use ducat_coverage::wording::{location, parameter_types, signature};
use ducat_coverage::{ClassReport, MethodReport, Report, Requirement, RequirementId, Status};
use ducat_text::first_few;

use crate::simple_name;

/// A message names no more choices than this.
const SHOWN_CHOICES: usize = 8;

pub type Member<'r> = (&'r ClassReport, &'r MethodReport);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Focus {
    Id(RequirementId),
    Line(u16),
    Method,
    /// A class, a file or a package.
    Whole,
}

pub struct Target<'r> {
    pub members: Vec<Member<'r>>,
    pub(crate) focus: Focus,
    /// The source file of a [`Focus::Line`].
    file: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "'{0}' is no place. Give FILE:LINE, CLASS.METHOD, the id of a pair, a class, a file or a package, as in Cart.java:16 or Cart.price."
    )]
    NoPlace(String),
    #[error("'{0}' names no method. Give CLASS.METHOD, as in Cart.price or 'shop.Cart.price(int)'.")]
    NoMethodName(String),
    #[error(
        "no pair has the id {0}. An id changes when its method does: ducat report --format json has the current ones."
    )]
    NoPair(RequirementId),
    #[error(
        "no {noun} has the id {id}. An id changes when its method does: ducat report --format sarif has the current ones."
    )]
    NoRequirement { noun: &'static str, id: RequirementId },
    #[error("no measured class comes from {0}. ducat report lists the classes and their files.")]
    NoFile(String),
    #[error("{file}:{line} has no measured code. The nearest line that has is {nearest}.")]
    NoCode { file: String, line: u64, nearest: u16 },
    #[error("{0} was compiled without line numbers. Compile with -g, or name a method.")]
    NoLines(String),
    #[error("no measured class is named {0}. ducat report lists the classes.")]
    NoClass(String),
    #[error("{class} has no measured method {method}. It has {choices}.")]
    NoMethod { class: String, method: String, choices: String },
    #[error("{name} is ambiguous. Name one of {choices}.")]
    Ambiguous { name: String, choices: String },
    #[error("{name} is in several class files. Choose the folder or jar of one with --classes: {choices}.")]
    SeveralVersions { name: String, choices: String },
}

impl<'r> Target<'r> {
    pub fn find(report: &'r Report, place: &str) -> Result<Self, Error> {
        match file_and_line(place) {
            Some((file, line)) => at_line(report, file, line),
            None if let Ok(id) = place.parse() => with_id(report, id),
            None if let Some(file) = whole(report, |class| comes_from(class, place)) => Ok(file),
            None => {
                let methods = if place.contains('.') {
                    methods(report, place)
                } else {
                    Err(Error::NoPlace(place.into()))
                };
                match methods {
                    Ok(members) => Ok(Self { members, focus: Focus::Method, file: None }),
                    Err(error) => class_or_package(report, place).ok_or(error),
                }
            }
        }
    }

    pub(crate) fn is_id(place: &str) -> bool {
        place.parse::<RequirementId>().is_ok()
    }

    /// One requirement of a method.
    pub(crate) fn of_requirement(member: Member<'r>, id: RequirementId) -> Self {
        Self { members: vec![member], focus: Focus::Id(id), file: None }
    }

    pub(crate) fn has(&self, (class, method): Member, requirement: &Requirement) -> bool {
        match self.focus {
            Focus::Id(id) => requirement.id == id,
            Focus::Line(line) => {
                let turn = requirement.as_pair().and_then(|pair| pair.turn);
                let is_used = || {
                    [requirement.at.line, class.line_of_use(method, requirement)].contains(&line)
                        || turn.is_some_and(|turn| turn.decision.line == line)
                };
                (self.is_in_file(class) && is_used())
                    || starts_at(class, requirement, self.file.as_ref(), line)
            }
            Focus::Method | Focus::Whole => true,
        }
    }

    /// Whether the line in focus, if there is one, is a line of that class's file.
    pub(crate) fn is_in_file(&self, class: &ClassReport) -> bool {
        self.file.is_none() || class.source == self.file
    }

    pub(crate) fn needs_path(&self, requirement: &Requirement) -> bool {
        matches!(requirement.status, Status::Missed | Status::Infeasible)
            || matches!(self.focus, Focus::Id(_))
    }
}

/// The one method that `name` stands for.
pub fn method<'r>(report: &'r Report, name: &str) -> Result<Member<'r>, Error> {
    let mut found = match file_and_line(name) {
        Some((file, line)) => {
            let target = at_line(report, file, line)?;
            starting_nearest(
                target.members.iter().copied().filter(|(class, _)| target.is_in_file(class)).collect(),
                line,
            )
        }
        None => methods(report, name)?,
    };
    // A function's default arguments have its name too.
    if found.iter().any(|(_, method)| !method.is_for_defaults) {
        found.retain(|(_, method)| !method.is_for_defaults);
    }
    let names = |describe: fn(&Member) -> String| found.iter().map(describe).collect::<Vec<_>>();
    let are_distinct = |names: &Vec<String>| (1..names.len()).all(|at| !names[..at].contains(&names[at]));
    if let [only] = found.as_slice() {
        return Ok(*only);
    }
    let spellings = [
        names(|(class, method)| {
            format!("'{}.{}({})'", class.name_in_source(), method.name, parameter_types(method).join(", "))
        }),
        names(|(class, method)| format!("'{}.{}{}'", class.name, method.name, method.descriptor)),
        // Advice has no name of its own.
        names(|(class, method)| location(class, method)),
    ];
    Err(match spellings.into_iter().find(are_distinct) {
        Some(names) => Error::Ambiguous { name: name.into(), choices: choices(names) },
        None => Error::SeveralVersions {
            name: name.into(),
            choices: choices(names(|(class, _)| class.file.clone())),
        },
    })
}

fn file_and_line(place: &str) -> Option<(&str, u64)> {
    place.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse().ok()?)))
}

/// Of the methods that share a line, those that start last: a lambda, and not the method around it.
fn starting_nearest<'r>(mut members: Vec<Member<'r>>, line: u64) -> Vec<Member<'r>> {
    members.retain(|(_, method)| {
        u64::from(method.line) == line || method.lines.keys().any(|&number| u64::from(number) == line)
    });
    let last = members.iter().map(|(_, method)| method.line).max();
    members.retain(|(_, method)| Some(method.line) == last);
    members
}

/// The one class that `name` stands for, or `None` if it stands for none.
pub fn class<'r>(report: &'r Report, name: &str) -> Result<Option<&'r ClassReport>, Error> {
    let mut found: Vec<_> = members_of(report, name).into_iter().map(|(class, _)| class).collect();
    found.dedup_by_key(|class| class.id);
    let names = |describe: fn(&ClassReport) -> &String| {
        choices(found.iter().map(|class| describe(class).clone()).collect())
    };
    match found.as_slice() {
        [] | [_] => Ok(found.pop()),
        [first, rest @ ..] if rest.iter().all(|other| other.name == first.name) => {
            Err(Error::SeveralVersions { name: name.into(), choices: names(|class| &class.file) })
        }
        _ => Err(Error::Ambiguous { name: name.into(), choices: names(|class| &class.name) }),
    }
}

fn comes_from(class: &ClassReport, file: &str) -> bool {
    let file = Path::new(file).strip_prefix(".").unwrap_or(file.as_ref());
    let fits = |source: &Path| source.ends_with(file) || file.ends_with(source);
    !file.as_os_str().is_empty() && class.source.as_ref().is_some_and(|source| fits(source.as_ref()))
}

/// `None` if no class is chosen.
fn whole(report: &Report, is_chosen: impl Fn(&ClassReport) -> bool) -> Option<Target<'_>> {
    let members: Vec<_> = report.methods().filter(|(class, _)| is_chosen(class)).collect();
    if members.is_empty() { None } else { Some(Target { members, focus: Focus::Whole, file: None }) }
}

/// A class with the classes in it, or a package with the packages below it.
fn class_or_package<'r>(report: &'r Report, name: &str) -> Option<Target<'r>> {
    let named: BTreeSet<_> = members_of(report, name).iter().map(|(class, _)| class.name.as_str()).collect();
    let is_within = |class: &ClassReport, outer: &str, sign: char| {
        class.name.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(sign))
    };
    whole(report, |class| named.iter().any(|outer| is_within(class, outer, '$')))
        .or_else(|| whole(report, |class| is_within(class, name, '.')))
}

fn with_id(report: &Report, id: RequirementId) -> Result<Target<'_>, Error> {
    let found = report
        .methods()
        .find(|(_, method)| method.own_requirements().any(|requirement| requirement.id == id));
    match found {
        Some(member) => Ok(Target::of_requirement(member, id)),
        None if report.rules().noun == "pair" => Err(Error::NoPair(id)),
        None => Err(Error::NoRequirement { noun: report.rules().noun, id }),
    }
}

fn at_line<'r>(report: &'r Report, file: &str, line: u64) -> Result<Target<'r>, Error> {
    let path = Path::new(file).strip_prefix(".").unwrap_or(file.as_ref());
    let from = |fits: &dyn Fn(&Path) -> bool| -> Vec<_> {
        report
            .methods()
            .filter(|(class, _)| class.source.as_ref().is_some_and(|source| fits(source.as_ref())))
            .collect()
    };
    let mut members = from(&|source| source == path);
    if members.is_empty() {
        members = from(&|source| source.ends_with(path) || path.ends_with(source));
    }
    let mut files: Vec<_> = members.iter().filter_map(|(class, _)| class.source.clone()).collect();
    files.sort_unstable();
    files.dedup();
    match files.len() {
        0 => return Err(Error::NoFile(file.into())),
        1 => {}
        _ => return Err(Error::Ambiguous { name: file.into(), choices: choices(files) }),
    }
    let lines = members.iter().flat_map(|(class, method)| class.lines_with_code(method).chain([method.line]));
    let nearest =
        lines.filter(|&number| number != 0).min_by_key(|&number| (line.abs_diff(number.into()), number));
    match nearest {
        None => Err(Error::NoLines(file.into())),
        Some(nearest) if u64::from(nearest) != line => {
            Err(Error::NoCode { file: file.into(), line, nearest })
        }
        Some(line) => {
            members.retain(|(class, method)| {
                method.line == line || class.lines_with_code(method).any(|number| number == line)
            });
            let file = files.pop();
            let is_reader = |&(class, method): &Member| {
                !class.definition_sites.is_empty()
                    && method
                        .own_requirements()
                        .any(|requirement| starts_at(class, requirement, file.as_ref(), line))
            };
            for reader in report.methods().filter(is_reader) {
                if !members.iter().any(|&(_, method)| std::ptr::eq(method, reader.1)) {
                    members.push(reader);
                }
            }
            Ok(Target { members, focus: Focus::Line(line), file })
        }
    }
}

/// Whether a requirement's definition is on a line of a file, which need not be the file of its use.
fn starts_at(class: &ClassReport, requirement: &Requirement, file: Option<&String>, line: u16) -> bool {
    requirement.definition().is_some_and(|definition| {
        class.definitions[definition].at.is_some_and(|at| at.line == line)
            && class.site_of(definition).map_or(&class.source, |site| &site.source).as_ref() == file
    })
}

/// All overloads, unless `name` ends in parameter types or a descriptor.
fn methods<'r>(report: &'r Report, name: &str) -> Result<Vec<Member<'r>>, Error> {
    let (path, parameters) = name.split_at(name.rfind('(').unwrap_or(name.len()));
    if let Some(function) = name.strip_suffix(") defaults") {
        let mut found = methods(report, &format!("{function})"))?;
        found.retain(|(_, method)| method.is_for_defaults);
        return if found.is_empty() { Err(Error::NoMethodName(name.into())) } else { Ok(found) };
    }
    // Kotlin and Groovy allow parentheses in a name.
    overloads(report, path, parameters).or_else(|error| overloads(report, name, "").map_err(|_| error))
}

fn overloads<'r>(report: &'r Report, path: &str, parameters: &str) -> Result<Vec<Member<'r>>, Error> {
    let (class_name, method_name) = path.rsplit_once('.').ok_or_else(|| Error::NoMethodName(path.into()))?;
    let introduced = introduced(report, class_name, method_name);
    let mut members = members_of(report, class_name);
    members.extend(&introduced);
    let Some(&(first, _)) = members.first() else {
        let is_class = !members_of(report, path).is_empty();
        return Err(if is_class {
            Error::NoMethodName(path.into())
        } else {
            Error::NoClass(class_name.into())
        });
    };
    let typed = parameters.replace(' ', "");
    let fits = |&(class, method): &Member| {
        let is_constructor =
            method.name == "<init>" && simple_name(class).rsplit('$').next() == Some(method_name);
        // `afterReturning` needs no quotes in a shell.
        let is_advice = method.name.starts_with("after ")
            && method.name.replace(' ', "").eq_ignore_ascii_case(method_name);
        let is_introduced = introduced.iter().any(|&(_, other)| std::ptr::eq(other, method));
        let is_defaults =
            method.is_for_defaults && method_name.strip_suffix("$default") == Some(&method.name);
        (method.name == method_name
            || is_defaults
            || method.jvm_name == method_name
            || is_constructor
            || is_advice
            || is_introduced)
            && (typed.is_empty()
                || typed == method.descriptor
                || typed == format!("({})", parameter_types(method).join(","))
                || signature(class, method).replace(' ', "").ends_with(&typed))
    };
    let found: Vec<_> = members.iter().copied().filter(fits).collect();
    if found.is_empty() {
        let mut others: Vec<_> = members.iter().collect();
        let shared_letters =
            |other: &str| other.chars().zip(method_name.chars()).take_while(|(a, b)| a == b).count();
        others.sort_by_key(|(_, method)| std::cmp::Reverse(shared_letters(&method.name)));
        let names = others
            .iter()
            .filter(|(_, method)| !method.is_for_defaults)
            .map(|(_, method)| format!("{}({})", method.name, parameter_types(method).join(", ")));
        let method = format!("{method_name}{parameters}");
        return Err(Error::NoMethod {
            class: first.name_in_source().into(),
            method,
            choices: choices(names.collect()),
        });
    }
    Ok(found)
}

/// The members that aspects declare as `Point.move`. Before `Point` may stand the aspect, or a package.
fn introduced<'r>(report: &'r Report, class_name: &str, method_name: &str) -> Vec<Member<'r>> {
    let (before, target) = class_name.rsplit_once(['.', '$']).unwrap_or(("", class_name));
    let name = format!("{target}.{method_name}");
    let in_aspect: Vec<_> =
        members_of(report, before).into_iter().filter(|(_, method)| method.name == name).collect();
    if in_aspect.is_empty() {
        report.methods().filter(|(_, method)| method.name == name).collect()
    } else {
        in_aspect
    }
}

/// `name` may leave out packages and outer classes, and have `.` for `$`. A full name wins over others.
fn members_of<'r>(report: &'r Report, name: &str) -> Vec<Member<'r>> {
    let exact: Vec<_> =
        report.methods().filter(|(class, _)| class.name == name || class.name_in_source() == name).collect();
    if !exact.is_empty() {
        return exact;
    }
    let ending = format!(".{}", name.replace('$', "."));
    let fits = |class: &str| format!(".{}", class.replace('$', ".")).ends_with(&ending);
    let classes = report.classes.iter().filter(|class| fits(&class.name) || fits(&class.name_in_source()));
    classes.flat_map(|class| class.methods.iter().map(move |method| (class, method))).collect()
}

fn choices(names: Vec<String>) -> String {
    first_few(names, SHOWN_CHOICES)
}
