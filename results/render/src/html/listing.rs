//! The highlighted text of a source, which all scopes share. `assets/listing.js` adds what one scope has to say of it.

use ducat_coverage::Status;
use maud::{Markup, PreEscaped, Render, html};

use super::page_data::PageData;
use crate::source::{SourceText, TokenKind};

/// The browser lays out only the groups of rows that are near the screen.
const ROWS_IN_GROUP: usize = 100;
const TAB_WIDTH: usize = 4;

/// Without a source it is empty, and the script fills it with an outline. `data` gives the marks that need no script.
pub(super) fn render(source: Option<&SourceText>, data: &PageData) -> Markup {
    let arrows = html! { svg #arrows aria-hidden="true" {} };
    let Some(source) = source else { return html! { div #listing .outline { (arrows) } } };
    let numbers = Vec::from_iter(1..=source.line_count());
    // The page needs the width to scroll before all rows are laid out.
    let widest = source.text.lines().map(width).max().unwrap_or(0);
    let partial = data.lines_with_gaps();
    let class_of_line = |number: usize| {
        // A class file has no larger line numbers.
        let number = u16::try_from(number).ok()?;
        Some(match data.code.as_ref()?.lines.get(&number)?.status {
            Status::Covered if partial.contains(&number) => " partial",
            Status::Covered => " covered",
            Status::Missed => " missed",
            Status::Ignored | Status::Infeasible => " ignored",
        })
    };
    html! {
        div #listing style={ "--columns:" (widest) ";--digits:" (numbers.len().to_string().len()) } {
            @for group in numbers.chunks(ROWS_IN_GROUP) {
                div.group style={ "--rows:" (group.len()) } {
                    @for &number in group {
                        div id={ "L" (number) } class={ "line" (class_of_line(number).unwrap_or_default()) } {
                            span.gutter data-line=(number) {}
                            code { (highlighted(source, number)) }
                        }
                        "\n"
                    }
                }
            }
            (arrows)
        }
    }
}

fn highlighted(source: &SourceText, number: usize) -> Markup {
    let line = source.line(number).unwrap_or(0..0);
    let mut markup = String::new();
    let mut written_to = line.start;
    for token in &source.tokens[source.tokens_on(number)] {
        let Some(class) = class_of(token.kind) else { continue };
        // A comment or a text block may reach beyond the line.
        let span = token.span.start.max(line.start)..token.span.end.min(line.end);
        source.text[written_to..span.start].render_to(&mut markup);
        html! { span class=(class) { (&source.text[span.clone()]) } }.render_to(&mut markup);
        written_to = span.end;
    }
    source.text[written_to..line.end].render_to(&mut markup);
    PreEscaped(markup)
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
