//! The rows of a source page: highlighted source, or an outline of the code where there is no source.

use std::collections::BTreeMap;
use std::ops::Range;

use ducat_coverage::Status;
use maud::{Markup, html};

use super::data::LineData;
use super::details::Details;
use super::spots::{Row, Spot};
use crate::source::{Kind, Source};

/// The browser lays out only the groups of rows that are near the screen.
const ROWS_IN_GROUP: usize = 100;
const SHOWN_BRANCHES: usize = 4;

pub(super) fn render(source: Option<&Source>, details: &Details) -> Markup {
    let mut headers = BTreeMap::<usize, Vec<usize>>::new();
    for (number, method) in details.data.methods.iter().enumerate() {
        headers.entry(method.header_line.max(1).into()).or_default().push(number);
    }
    let rows = match source {
        Some(source) => {
            let methods_on = |line| headers.get(&line).map_or(&[][..], Vec::as_slice);
            (1..=source.line_count())
                .map(|it| {
                    line(details, it, code(source, |token| details.spots.at_token(token), it), methods_on(it))
                })
                .collect()
        }
        None => outline(details, headers),
    };
    grouped(&rows)
}

/// With no coverage, and only anchors for links.
pub(super) fn plain(source: &Source) -> Markup {
    let row = |number| {
        let (code, columns) = code(source, |_| None, number);
        (
            html! { div.line id={ "L" (number) } { span.gutter data-line=(number) {} code { (code) } } },
            columns,
        )
    };
    grouped(&Vec::from_iter((1..=source.line_count()).map(row)))
}

fn grouped(rows: &[Piece]) -> Markup {
    let widest = rows.iter().map(|(_, columns)| columns).max().unwrap_or(&0);
    html! {
        div #listing style={ "--columns:" (widest) } {
            @for group in rows.chunks(ROWS_IN_GROUP) {
                div.group style={ "--rows:" (group.len()) } { @for (row, _) in group { (row) "\n" } }
            }
            svg #arrows aria-hidden="true" {}
        }
    }
}

/// Markup, and how many columns it takes at most.
type Piece = (Markup, usize);

fn outline(details: &Details, headers: BTreeMap<usize, Vec<usize>>) -> Vec<Piece> {
    let mut rows = Vec::new();
    for (at, number) in
        headers.into_iter().flat_map(|(at, methods)| methods.into_iter().map(move |it| (at, it)))
    {
        let name = &details.data.methods[number].row.name;
        let (tail, columns) = tail(details, None, &[number]);
        let row = html! { div.line { span.gutter {} code { b { (name) } } (tail) } };
        rows.push((at, (row, width(name) + columns)));
    }
    let numbers = details.data.lines.keys().map(|&number| usize::from(number));
    rows.extend(numbers.map(|number| (number, line(details, number, (html! { "  " }, 2), &[]))));
    rows.sort_by_key(|&(at, _)| at);
    rows.into_iter().map(|(_, row)| row).collect()
}

fn line(details: &Details, number: usize, (code, columns): Piece, methods: &[usize]) -> Piece {
    let short = u16::try_from(number).ok();
    let data = short.and_then(|number| details.data.lines.get(&number));
    let (state, words) = data.map(state).unzip();
    let has_more = data.is_some_and(|it| !it.branches.is_empty() || !it.tests.is_empty());
    let (tail, tail_columns) = tail(details, short, methods);
    let row = html! {
        div id={ "L" (number) } class={ "line " (state.unwrap_or_default()) } {
            span.gutter data-line=(number) role=[words.map(|_| if has_more { "button" } else { "img" })]
                tabindex=[has_more.then_some(0)] aria-label=[words.map(|words| format!("Line {number} {words}"))] {}
            code { (code) }
            (tail)
        }
    };
    (row, columns + tail_columns)
}

fn state(line: &LineData) -> (&'static str, &'static str) {
    match line.status {
        Status::Covered if line.misses_pair || !line.missed_branches.is_empty() => {
            ("partial", "ran, with gaps")
        }
        Status::Covered => ("covered", "ran"),
        Status::Missed => ("missed", "never ran"),
        Status::Ignored | Status::Infeasible => ("ignored", "is ignored"),
    }
}

/// What follows the code of a row: spots without tokens, missed branches, and the methods that start there.
fn tail(details: &Details, line: Option<u16>, methods: &[usize]) -> Piece {
    let rows = methods.iter().map(|&number| Row::Header(number)).chain(line.map(Row::Line));
    let chips: Vec<_> = rows.flat_map(|row| details.spots.chips_on(row)).collect();
    let ran = line.and_then(|line| details.data.lines.get(&line)).filter(|it| it.status == Status::Covered);
    let missed = ran.map_or(&[][..], |line| &line.missed_branches);
    let mut notes: Vec<_> = missed.iter().take(SHOWN_BRANCHES).cloned().collect();
    notes.extend(
        (missed.len() > SHOWN_BRANCHES).then(|| format!("and {} more", missed.len() - SHOWN_BRANCHES)),
    );
    let buttons = methods.iter().map(|&number| {
        let row = &details.data.methods[number].row;
        let [covered, total] = row.counts[0];
        let figure = if total == 0 { String::new() } else { format!("{covered}/{total}") };
        let parts: Vec<_> = [&*figure, &row.note, "graph"].into_iter().filter(|it| !it.is_empty()).collect();
        (number, &row.name, parts.join(" · "))
    });
    let buttons: Vec<_> = buttons.collect();
    let texts =
        chips.iter().map(|it| it.0).chain(notes.iter().chain(buttons.iter().map(|it| &it.2)).map(|it| &**it));
    let columns = texts.map(|text| width(text) + 4).sum();
    let markup = html! {
        @for &(label, chip) in &chips { span.chip { (spot(chip, label)) } }
        @for note in &notes { span.chip.branch { (note) } }
        @for (number, name, label) in &buttons {
            button.chip id={ "m" (number) } data-method=(number) title=(name) { (label) }
        }
    };
    (markup, columns)
}

fn code(source: &Source, spot_at: impl Fn(usize) -> Option<Spot>, number: usize) -> Piece {
    let line = source.line(number).unwrap_or(0..0);
    let mut pieces: Vec<(Range<usize>, _, _)> = Vec::new();
    for index in source.tokens_on(number) {
        let token = &source.tokens[index];
        let spot = spot_at(index);
        let style = style(token.kind);
        if spot.is_some() || style.is_some() {
            pieces.push((token.span.start.max(line.start)..token.span.end.min(line.end), spot, style));
        }
    }
    let end_of = |index: Option<usize>| index.map_or(line.start, |index| pieces[index].0.end);
    let markup = html! {
        @for (index, (span, found, style)) in pieces.iter().enumerate() {
            (source.text[end_of(index.checked_sub(1))..span.start])
            @match found {
                Some(found) => (spot(*found, &source.text[span.clone()])),
                None => span class=[style] { (source.text[span.clone()]) },
            }
        }
        (source.text[end_of(pieces.len().checked_sub(1))..line.end])
    };
    (markup, width(&source.text[line]))
}

fn spot(spot: Spot, text: &str) -> Markup {
    html! {
        span id={ "s" (spot.id) } class={ "spot " (spot.status.map_or("unused", Status::name)) }
            role="button" tabindex="0" { (text) }
    }
}

fn style(kind: Kind) -> Option<&'static str> {
    match kind {
        Kind::Comment => Some("comment"),
        Kind::Text | Kind::Number => Some("literal"),
        Kind::Keyword | Kind::Annotation => Some("keyword"),
        Kind::Name | Kind::Symbol => None,
    }
}

fn width(text: &str) -> usize {
    ducat_text::width(text) + 3 * text.matches('\t').count()
}
