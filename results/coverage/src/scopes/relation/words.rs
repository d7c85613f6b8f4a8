//! Puts statements and their edges into words.

use ducat_method::items::Position;
use ducat_method::relations::Access;
use ducat_program::relations::EdgeStatement;
use ducat_text::ordinal;

use crate::wording::{Mood, Phrase, Role, Waypoint, line_or_offset};
use crate::{Edge, MethodReport, Report};

/// What a statement does, as in "call of area()".
pub fn describe(statement: &EdgeStatement) -> Phrase {
    let member = &statement.member;
    let of = |action: &str, name: &str| Phrase::default().text(action).name(name);
    match statement.access {
        Access::Call => of("call of ", &format!("{member}()")),
        Access::Read => of("read of ", member),
        Access::Write => of("write of ", member),
        Access::StaticCall => of("static call of ", &format!("{member}()")),
        Access::StaticRead => of("static read of ", member),
        Access::StaticWrite => of("static write of ", member),
        Access::New => Phrase::default().text("new"),
        Access::Reference if member == "<init>" => of("reference ", "::new"),
        Access::Reference => of("reference ", &format!("::{member}")),
    }
}

/// An edge, as in "no test calls `area()` (line 29) on an object of `art.Star`".
pub(crate) fn sentence(report: &Report, method: &MethodReport, edge: &Edge, mood: Mood) -> Phrase {
    let statement = &*edge.statement;
    let mut place =
        if statement.line == 0 { place_of(statement) } else { format!("line {}", statement.line) };
    let alike: Vec<_> = method
        .statements()
        .map(|other| other.statement)
        .filter(|other| {
            (other.line, other.access, &other.member) == (statement.line, statement.access, &statement.member)
        })
        .collect();
    if alike.len() > 1 && statement.line != 0 {
        place +=
            &format!(", {}", ordinal(alike.iter().filter(|other| other.offset <= statement.offset).count()));
    }
    let member = &statement.member;
    let start = match statement.access {
        Access::Call | Access::StaticCall => mood.subject("call", "calls").code(&format!("{member}()")),
        Access::Read | Access::StaticRead => mood.subject("read", "reads").code(member),
        Access::Write | Access::StaticWrite => mood.subject("write", "writes").code(member),
        Access::New => mood.subject("run", "runs").code("new"),
        Access::Reference if member == "<init>" => mood.subject("use", "uses").code("::new"),
        Access::Reference => mood.subject("use", "uses").code(&format!("::{member}")),
    };
    let link = if statement.access.has_receiver() { "on an object of" } else { "of" };
    let sentence = start.text(&format!(" ({place}) {link} ")).code(target_of(report, edge));
    if edge.only_mock.is_some() { sentence.text(", only on a mock") } else { sentence }
}

pub(crate) fn waypoints<'r>(report: &'r Report, edge: &Edge) -> Vec<Waypoint<'r>> {
    let statement = &*edge.statement;
    let mut order = format!("run the {} at {}", describe(statement), place_of(statement));
    if statement.access.has_receiver() {
        order += &format!(" on an object of class {}", target_of(report, edge));
    }
    vec![Waypoint { role: Role::Use, source: None, line: statement.line, order }]
}

fn place_of(statement: &EdgeStatement) -> String {
    line_or_offset(Position { line: statement.line, offset: statement.offset })
}

fn target_of<'r>(report: &'r Report, edge: &Edge) -> &'r str {
    &report.diagram().expect("only relation scope has edges").classes[edge.to]
}
