//! Short pieces of a source, for a sentence to quote: the assignment of a write, and the expression around a read.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::tree::Node;
use crate::{Access, Syntax};

/// More characters than this would bury the sentence around them.
const LONGEST: usize = 60;
/// A statement with more lines is not quoted for each of them.
const MOST_LINES: u32 = 8;

/// It outlives its [`Syntax`], which is far larger.
#[derive(Debug, Default)]
pub struct Quotes {
    /// By line, in the order in which they take effect.
    mentions: FxHashMap<u32, Vec<QuotedMention>>,
    /// By each line that they reach over, the outer ones first.
    statements: FxHashMap<u32, Vec<Quote>>,
}

#[derive(Debug, Clone)]
pub struct Quote {
    /// On one line and without comments. A long one is cut short with `…`.
    pub text: Arc<str>,
    /// Whether it chooses among values, as `?:` does.
    pub has_choice: bool,
}

#[derive(Debug)]
struct QuotedMention {
    name: Box<str>,
    access: Access,
    column: u32,
    quote: Option<Quote>,
}

impl Quotes {
    pub fn of(syntax: &Syntax) -> Self {
        let mut quoter = Quoter::default();
        let mut quotes = Self::default();
        for node in syntax.nodes().filter(|node| is_whole(*node) && !node.parent().is_some_and(is_code)) {
            let lines = node.lines();
            if lines.end().saturating_sub(*lines.start()) < MOST_LINES
                && let Some(quote) = quoter.quote(node)
            {
                for line in lines {
                    quotes.statements.entry(line).or_default().push(quote.clone());
                }
            }
        }
        let mut mentions = syntax.mentions();
        mentions.sort_by_key(|mention| mention.order);
        for mention in mentions {
            let name = syntax.node(mention.node);
            for access in
                [Access::Read, Access::Write].into_iter().filter(|&access| mention.role.does(access))
            {
                let quote = match access {
                    Access::Read => quoter.around_read(name),
                    Access::Write => {
                        code_around(name).find(|node| assigns(*node)).and_then(|node| quoter.quote(node))
                    }
                };
                let column = syntax.column_at(mention.span.start);
                let quoted = QuotedMention { name: mention.name.into(), access, column, quote };
                quotes.mentions.entry(mention.line).or_default().push(quoted);
            }
        }
        quotes
    }

    /// The expression around the read at a column.
    pub fn of_read(&self, line: u32, column: u32) -> Option<&Quote> {
        let mut on_line = self.mentions.get(&line)?.iter();
        on_line.find(|mention| mention.access == Access::Read && mention.column == column)?.quote.as_ref()
    }

    /// One for each access to a name on a line, in the order in which they take effect.
    pub fn of_name(&self, line: u32, name: &str, access: Access) -> Vec<Option<&Quote>> {
        let on_line = self.mentions.get(&line).into_iter().flatten();
        let named = on_line.filter(|mention| mention.access == access && &*mention.name == name);
        named.map(|mention| mention.quote.as_ref()).collect()
    }

    /// The simple statements and the conditions that reach over a line, the outer ones first.
    pub fn on_line(&self, line: u32) -> &[Quote] {
        self.statements.get(&line).map_or(&[], Vec::as_slice)
    }
}

/// Quotes each node once.
#[derive(Default)]
struct Quoter(FxHashMap<usize, Option<Quote>>);

impl Quoter {
    fn quote(&mut self, node: Node) -> Option<Quote> {
        let make = || {
            let whole = node.without_parentheses().quotation()?;
            let mut text = whole.trim_end_matches(';').to_owned();
            if text.chars().count() > LONGEST {
                text = start_of(&text).to_owned() + "…";
            }
            let source = node.syntax.text();
            let mut words =
                node.syntax.tokens_in(node.span()).iter().map(|token| &source[token.span.clone()]);
            let has_choice = words.any(|word| {
                matches!(word, "?" | "?:" | "?." | "if" | "when" | "switch" | "match" | "try")
                    || ["orElse", "OrElse", "OrDefault", "NullElse"].iter().any(|part| word.contains(part))
            });
            Some(Quote { text: text.into(), has_choice })
        };
        self.0.entry(node.index).or_insert_with(make).clone()
    }

    /// The widest expression that needs no cut, or else the narrowest.
    fn around_read(&mut self, name: Node) -> Option<Quote> {
        let mut widest = None;
        for node in code_around(name).filter(|node| is_whole(*node)) {
            match self.quote(node) {
                Some(quote) if !quote.text.ends_with('…') => widest = Some(quote),
                cut => return widest.or_else(|| cut_around(name, node, cut?)),
            }
        }
        widest
    }
}

/// As much of a long text as fits. It ends with a whole word, unless that would lose half of it.
fn start_of(text: &str) -> &str {
    let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let (start, rest) = text.split_at(text.char_indices().nth(LONGEST - 1).map_or(text.len(), |(at, _)| at));
    let whole_words = start.trim_end_matches(is_in_word);
    let cuts_word = rest.starts_with(is_in_word) && 2 * whole_words.len() > start.len();
    if cuts_word { whole_words } else { start }.trim_end()
}

/// The quote of a long expression, from so far on that it shows a name.
fn cut_around(name: Node, expression: Node, from_start: Quote) -> Option<Quote> {
    let whole = expression.without_parentheses().quotation()?;
    let whole = whole.trim_end_matches(';');
    let before = &name.syntax.text()[expression.span().start..name.span().start];
    let (start, _) = whole.match_indices(name.text()).take(before.matches(name.text()).count() + 1).last()?;
    let end = start + name.text().len();
    if end + '…'.len_utf8() <= from_start.text.len() {
        return Some(from_start);
    }
    let end = whole.len() - whole[end..].trim_start_matches([')', ']']).len();
    let mut breaks = whole[..start].match_indices(['.', ' ']).map(|(at, _)| at);
    let fits =
        |&at: &usize| whole[at..end].chars().count() < LONGEST - 1 && !leaves_brackets(&whole[at..start]);
    let first = breaks.find(fits).unwrap_or(start);
    let rest = if end < whole.len() { "…" } else { "" };
    Some(Quote {
        text: format!("…{}{rest}", whole[first..end].trim_start_matches([' ', '.'])).into(),
        ..from_start
    })
}

/// Whether some code closes a bracket that it has not opened.
fn leaves_brackets(code: &str) -> bool {
    let mut depth = 0;
    code.chars().any(|letter| {
        depth += i32::from(matches!(letter, '(' | '[')) - i32::from(matches!(letter, ')' | ']'));
        depth < 0
    })
}

/// From a name's parent out to its simple statement or its condition.
fn code_around(name: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    name.ancestors().take_while(|node| is_code(*node))
}

fn assigns(node: Node) -> bool {
    matches!(
        node.kind(),
        "assignment"
            | "assignment_expression"
            | "infix_expression"
            | "update_expression"
            | "postfix_expression"
            | "prefix_expression"
            | "variable_declarator"
            | "property_declaration"
            | "val_definition"
            | "var_definition"
    )
}

/// Whether a node is an expression or a simple statement, which can be read by itself.
fn is_whole(node: Node) -> bool {
    match node.kind().strip_suffix("_expression") {
        Some("lambda" | "switch" | "when" | "match" | "if" | "try" | "for" | "while" | "do_while") => false,
        Some(kind) => !matches!(kind, "directly_assignable" | "interpolated"),
        None => {
            assigns(node)
                || matches!(
                    node.kind(),
                    "method_invocation"
                        | "explicit_constructor_invocation"
                        | "method_reference"
                        | "field_access"
                        | "array_access"
                        | "string_literal"
                        | "return_statement"
                        | "throw_statement"
                        | "yield_statement"
                        | "assert_statement"
                )
        }
    }
}

/// Whether a node is [whole](is_whole), or only joins the parts of one that is.
fn is_code(node: Node) -> bool {
    is_whole(node)
        || node.kind().ends_with("_suffix")
        || node.kind().starts_with("gstring")
        || matches!(
            node.kind(),
            "argument_list"
                | "arguments"
                | "value_argument"
                | "value_arguments"
                | "array_initializer"
                | "dimensions_expr"
                | "directly_assignable_expression"
                | "interpolated_expression"
                | "interpolated_string"
                | "interpolation"
                | "variable_declaration"
        )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Language::{self, Groovy, Java, Kotlin, Scala};

    /// `expected` has the quote of each access to `x` on the first line, between bars.
    #[track_caller]
    fn check(language: Language, text: &str, access: Access, expected: &str) {
        let quotes = Quotes::of(&Syntax::parse(text, language));
        let found =
            quotes.of_name(1, "x", access).into_iter().map(|quote| quote.map_or("?", |quote| &quote.text));
        assert_eq!(Vec::from_iter(found).join(" | "), expected);
    }

    #[test]
    fn a_write_is_quoted_with_its_value() {
        check(
            Java,
            "for (int x = 0; x < n; x++) x += f(/* c */ 1);",
            Access::Write,
            "x = 0 | x += f( 1) | x++",
        );
        check(Java, "for (A x : all) this.x = 1;", Access::Write, "? | this.x = 1");
        check(Kotlin, "fun f() { var x = 0; if (a) x = 1 }", Access::Write, "var x = 0 | x = 1");
        check(Scala, "def f = { var x = 0; x += 1 }", Access::Write, "var x = 0 | x += 1");
        check(Groovy, "if (a) { x = 1 }", Access::Write, "x = 1");
    }

    #[test]
    fn a_read_is_quoted_with_as_much_of_its_statement_as_fits() {
        check(Java, "if (x > 0) return f(x);", Access::Read, "x > 0 | return f(x)");
        check(Java, &format!("f({}, x + 1);", "a".repeat(60)), Access::Read, "x + 1");
        let long = "a".repeat(60);
        check(Java, &format!("{long}.max(1).min(x, 2);"), Access::Read, "…max(1).min(x…");
        check(Java, &format!("{long}.of(a.b(c)).min(x);"), Access::Read, "…of(a.b(c)).min(x)");
        check(Java, &format!("f({long}.b(c)).min(x);"), Access::Read, "…min(x)");
        check(Java, &format!("f(x, {long});"), Access::Read, &format!("f(x, {}…", &long[..54]));
        check(
            Java,
            &format!("f(x, {}, false);", &long[..50]),
            Access::Read,
            &format!("f(x, {},…", &long[..50]),
        );
        check(Kotlin, "fun f() { all.each { g(\"$x\") } }", Access::Read, "g(\"$x\")");
    }
}
