//! The rows of a source page: highlighted source, or an outline of the code where there is no source.

use std::collections::BTreeMap;

use ducat_coverage::Status;
use maud::{Markup, PreEscaped, Render, html};

use super::details::Details;
use super::page_data::{LineData, MethodData};
use super::spots::{ListingRow, Spot};
use crate::source::{SourceText, TokenKind};

/// The browser lays out only the groups of rows that are near the screen.
const ROWS_IN_GROUP: usize = 100;
const SHOWN_BRANCHES: usize = 4;
/// In columns: a tab, and the room around the text of a chip.
const TAB_WIDTH: usize = 4;
const CHIP_PADDING: usize = 4;

/// Markup, and how many columns it takes at most. The page needs that to scroll before all rows are laid out.
struct Measured {
    markup: Markup,
    columns: usize,
}

/// The numbers of the methods whose headers are on each line.
type Headers = BTreeMap<usize, Vec<usize>>;

pub(super) fn render(source: Option<&SourceText>, details: &Details) -> Markup {
    let mut headers = Headers::new();
    for (number, method) in details.data.methods.iter().enumerate() {
        headers.entry(method.header_line.max(1).into()).or_default().push(number);
    }
    let Some(source) = source else { return grouped(&outline(details, &headers)) };
    let row = |number| {
        let code = highlighted(source, number, |token| details.spots.at_token(token));
        line_row(details, number, code, headers.get(&number).map_or(&[], Vec::as_slice))
    };
    grouped(&Vec::from_iter((1..=source.line_count()).map(row)))
}

/// A source without coverage, whose lines are only targets for links.
pub(super) fn plain(source: &SourceText) -> Markup {
    let row = |number| {
        let Measured { markup, columns } = highlighted(source, number, |_| None);
        let markup =
            html! { div.line id={ "L" (number) } { span.gutter data-line=(number) {} code { (markup) } } };
        Measured { markup, columns }
    };
    grouped(&Vec::from_iter((1..=source.line_count()).map(row)))
}

fn grouped(rows: &[Measured]) -> Markup {
    let widest = rows.iter().map(|row| row.columns).max().unwrap_or(0);
    html! {
        div #listing style={ "--columns:" (widest) } {
            @for group in rows.chunks(ROWS_IN_GROUP) {
                div.group style={ "--rows:" (group.len()) } { @for row in group { (row.markup) "\n" } }
            }
            svg #arrows aria-hidden="true" {}
        }
    }
}

/// A row with the name of each method, and an empty one for each line with code.
fn outline(details: &Details, headers: &Headers) -> Vec<Measured> {
    let mut rows_by_line = BTreeMap::<usize, Vec<_>>::new();
    for (&line, methods) in headers {
        for &method in methods {
            let name = &details.data.methods[method].row.name;
            let chips = chips(details, None, &[method]);
            let markup = html! { div.line { span.gutter {} code { b { (name) } } (chips.markup) } };
            rows_by_line
                .entry(line)
                .or_default()
                .push(Measured { markup, columns: width(name) + chips.columns });
        }
    }
    for line in details.data.lines.keys().map(|&line| usize::from(line)) {
        let indent = Measured { markup: html! { "  " }, columns: 2 };
        rows_by_line.entry(line).or_default().push(line_row(details, line, indent, &[]));
    }
    rows_by_line.into_values().flatten().collect()
}

/// The row of a line: its gutter, its code and its chips. `methods` are those whose headers are on it.
fn line_row(details: &Details, number: usize, code: Measured, methods: &[usize]) -> Measured {
    // A class file has no larger line numbers.
    let line = u16::try_from(number).ok();
    let data = line.and_then(|line| details.data.lines.get(&line));
    let (class, words) = data.map(class_and_words).unzip();
    let has_more = data.is_some_and(|data| !data.branches.is_empty() || !data.tests.is_empty());
    let role = data.map(|_| if has_more { "button" } else { "img" });
    let chips = chips(details, line, methods);
    let markup = html! {
        div id={ "L" (number) } class={ "line " (class.unwrap_or_default()) } {
            span.gutter data-line=(number) role=[role] tabindex=[has_more.then_some(0)]
                aria-label=[words.map(|words| format!("Line {number} {words}"))] {}
            code { (code.markup) }
            (chips.markup)
        }
    };
    Measured { markup, columns: code.columns + chips.columns }
}

/// How a line's coverage is shown, and how it is read aloud.
fn class_and_words(line: &LineData) -> (&'static str, &'static str) {
    match line.status {
        Status::Covered if line.misses_pair || !line.missed_branches.is_empty() => {
            ("partial", "ran, with gaps")
        }
        Status::Covered => ("covered", "ran"),
        Status::Missed => ("missed", "never ran"),
        Status::Ignored | Status::Infeasible => ("ignored", "is ignored"),
    }
}

/// What follows the code of a row: spots without tokens, missed branches, and a button for each method that starts there.
fn chips(details: &Details, line: Option<u16>, methods: &[usize]) -> Measured {
    let mut markup = String::new();
    let mut columns = 0;
    let mut add = |text: &str, chip: Markup| {
        markup += &chip.into_string();
        columns += width(text) + CHIP_PADDING;
    };
    let rows = methods.iter().map(|&method| ListingRow::Header(method)).chain(line.map(ListingRow::Line));
    for (label, chip) in rows.flat_map(|row| details.spots.chips_on(row)) {
        add(label, html! { span.chip { (spot(chip, label)) } });
    }
    for note in line.and_then(|line| details.data.lines.get(&line)).map(missed_branches).unwrap_or_default() {
        add(&note, html! { span.chip.branch { (note) } });
    }
    for &number in methods {
        let method = &details.data.methods[number];
        let label = button_label(method);
        add(
            &label,
            html! { button.chip id={ "m" (number) } data-method=(number) title=(method.row.name) { (label) } },
        );
    }
    Measured { markup: PreEscaped(markup), columns }
}

/// The first missed branches of a line. That a line which never ran misses all its branches goes without saying.
fn missed_branches(line: &LineData) -> Vec<String> {
    if line.status != Status::Covered {
        return Vec::new();
    }
    let mut notes: Vec<_> = line.missed_branches.iter().take(SHOWN_BRANCHES).cloned().collect();
    if line.missed_branches.len() > SHOWN_BRANCHES {
        notes.push(format!("and {} more", line.missed_branches.len() - SHOWN_BRANCHES));
    }
    notes
}

/// As in "3/4 · 1 pair ignored · graph". Default arguments share the line of their function, and say "defaults".
fn button_label(method: &MethodData) -> String {
    let [covered, total] = method.row.counts[0];
    let figure = if total == 0 { String::new() } else { format!("{covered}/{total}") };
    let link = if method.is_for_defaults { "defaults" } else { "graph" };
    let parts: Vec<_> =
        [figure.as_str(), &method.row.note, link].into_iter().filter(|part| !part.is_empty()).collect();
    parts.join(" · ")
}

/// The code of a line, with its spots and its colours. `spot_at` gives the spot of a token.
fn highlighted(source: &SourceText, number: usize, spot_at: impl Fn(usize) -> Option<Spot>) -> Measured {
    let line = source.line(number).unwrap_or(0..0);
    let mut markup = String::new();
    let mut written_to = line.start;
    for index in source.tokens_on(number) {
        let token = &source.tokens[index];
        // A comment or a text block may reach beyond the line.
        let span = token.span.start.max(line.start)..token.span.end.min(line.end);
        let text = &source.text[span.clone()];
        let marked = match (spot_at(index), class_of(token.kind)) {
            (Some(found), _) => spot(found, text),
            (None, Some(class)) => html! { span class=(class) { (text) } },
            (None, None) => continue,
        };
        source.text[written_to..span.start].render_to(&mut markup);
        marked.render_to(&mut markup);
        written_to = span.end;
    }
    source.text[written_to..line.end].render_to(&mut markup);
    Measured { markup: PreEscaped(markup), columns: width(&source.text[line]) }
}

fn spot(spot: Spot, text: &str) -> Markup {
    html! {
        span id={ "s" (spot.id) } class={ "spot " (spot.status.map_or("unused", Status::name)) }
            role="button" tabindex="0" { (text) }
    }
}

fn class_of(kind: TokenKind) -> Option<&'static str> {
    match kind {
        TokenKind::Comment => Some("comment"),
        TokenKind::Text | TokenKind::Number => Some("literal"),
        TokenKind::Keyword | TokenKind::Annotation => Some("keyword"),
        TokenKind::Name | TokenKind::Symbol => None,
    }
}

fn width(text: &str) -> usize {
    text.split('\t').map(ducat_text::width).sum::<usize>() + TAB_WIDTH * text.matches('\t').count()
}
