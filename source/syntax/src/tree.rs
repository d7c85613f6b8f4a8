//! A syntax tree as a list of nodes, each before its descendants.
//!
//! tree-sitter finds a node's parent by a search from the root. In the list that takes one step, and a pass over a tree
//! of any depth needs no recursion.

use std::ops::{ControlFlow, Range, RangeInclusive};
use std::sync::OnceLock;

use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

use crate::language::Grammar;
use crate::{Language, Token};

/// Recovery from errors can take quadratic time, so the parser gets a round of 100 steps for every few bytes, and some
/// to spare.
const BYTES_PER_ROUND: usize = 4;
const SPARE_ROUNDS: usize = 1000;

/// A parsed source. Its lines and columns count from 1.
pub struct Syntax {
    text: String,
    language: Language,
    grammar: &'static Grammar,
    nodes: Vec<StoredNode>,
    has_errors: bool,
    pub(crate) tokens: OnceLock<Vec<Token>>,
}

struct StoredNode {
    kind: u16,
    field: u16,
    is_named: bool,
    /// Whether the parser skipped its text, or made it up.
    is_error: bool,
    span: Range<u32>,
    lines: RangeInclusive<u32>,
    parent: u32,
    /// The index after its last descendant.
    after: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct Node<'s> {
    pub syntax: &'s Syntax,
    pub index: usize,
}

impl Syntax {
    /// The lines of `text` must end in `\n`. If the parser gives up, all of it is one error.
    pub fn parse(text: impl Into<String>, language: Language) -> Self {
        let text = text.into();
        let grammar = language.grammar();
        let tree = run_parser(&text, grammar);
        let has_errors = tree.as_ref().is_none_or(|tree| tree.root_node().has_error());
        let nodes = tree.map_or_else(|| vec![StoredNode::error(&text)], |tree| flatten(&tree, &text));
        Self { text, language, grammar, nodes, has_errors, tokens: OnceLock::new() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn language(&self) -> Language {
        self.language
    }

    /// Whether the grammar failed anywhere.
    pub fn has_errors(&self) -> bool {
        self.has_errors
    }

    /// The column of a byte, in characters.
    pub fn column_at(&self, offset: usize) -> u32 {
        let start = self.text[..offset].rfind('\n').map_or(0, |feed| feed + 1);
        self.text[start..offset].chars().count() as u32 + 1
    }

    pub(crate) fn node(&self, index: usize) -> Node<'_> {
        Node { syntax: self, index }
    }

    pub(crate) fn nodes(&self) -> impl ExactSizeIterator<Item = Node<'_>> {
        (0..self.nodes.len()).map(|index| self.node(index))
    }
}

fn run_parser(text: &str, grammar: &Grammar) -> Option<Tree> {
    u32::try_from(text.len()).ok()?;
    let mut parser = Parser::new();
    parser.set_language(&grammar.rules).expect("the grammars fit this version of tree-sitter");
    let mut rounds = 0;
    let mut count_round = |_: &ParseState| {
        rounds += 1;
        if rounds > text.len() / BYTES_PER_ROUND + SPARE_ROUNDS {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    let options = ParseOptions::new().progress_callback(&mut count_round);
    parser.parse_with_options(&mut |at, _| text.as_bytes().get(at..).unwrap_or_default(), None, Some(options))
}

fn flatten(tree: &Tree, text: &str) -> Vec<StoredNode> {
    let mut nodes = Vec::<StoredNode>::with_capacity(tree.root_node().descendant_count());
    let mut cursor = tree.walk();
    let mut parent = 0;
    loop {
        let node = cursor.node();
        let index = nodes.len() as u32;
        let boundary = |offset| text.floor_char_boundary(offset) as u32;
        nodes.push(StoredNode {
            kind: node.kind_id(),
            field: cursor.field_id().map_or(0, u16::from),
            is_named: node.is_named(),
            is_error: node.is_error() || node.is_missing(),
            span: boundary(node.start_byte())..boundary(node.end_byte()),
            lines: node.start_position().row as u32 + 1..=node.end_position().row as u32 + 1,
            parent,
            after: index + 1,
        });
        if cursor.goto_first_child() {
            parent = index;
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return nodes;
            }
            nodes[parent as usize].after = nodes.len() as u32;
            parent = nodes[parent as usize].parent;
        }
    }
}

impl StoredNode {
    fn error(text: &str) -> Self {
        let span = 0..text.floor_char_boundary(u32::MAX as usize) as u32;
        let lines = 1..=text.lines().count() as u32;
        Self { kind: u16::MAX, field: 0, is_named: true, is_error: true, span, lines, parent: 0, after: 1 }
    }
}

impl<'s> Node<'s> {
    fn stored(self) -> &'s StoredNode {
        &self.syntax.nodes[self.index]
    }

    /// The name of its rule in the grammar, or for a keyword or a sign its text.
    pub fn kind(self) -> &'static str {
        self.syntax.grammar.kind(self.stored().kind)
    }

    /// What it is to its parent, such as `condition`. Empty if the grammar does not say.
    pub fn field(self) -> &'static str {
        self.syntax.grammar.field(self.stored().field)
    }

    /// False for a keyword or a sign.
    pub fn is_named(self) -> bool {
        self.stored().is_named
    }

    pub fn is_error(self) -> bool {
        self.stored().is_error
    }

    pub fn is_comment(self) -> bool {
        self.is_named() && (self.kind().ends_with("comment") || self.kind().starts_with("shebang"))
    }

    pub fn span(self) -> Range<usize> {
        self.stored().span.start as usize..self.stored().span.end as usize
    }

    pub fn text(self) -> &'s str {
        &self.syntax.text[self.span()]
    }

    /// The line on which it starts.
    pub fn line(self) -> u32 {
        *self.stored().lines.start()
    }

    /// Without the white space that it may end in.
    pub fn lines(self) -> RangeInclusive<u32> {
        let text = self.text();
        let blank = text[text.trim_end().len()..].matches('\n').count() as u32;
        self.line()..=self.stored().lines.end().saturating_sub(blank)
    }

    /// The index after its last descendant.
    pub fn after(self) -> usize {
        self.stored().after as usize
    }

    pub fn parent(self) -> Option<Self> {
        (self.index > 0).then(|| self.syntax.node(self.stored().parent as usize))
    }

    /// Empty for the root.
    pub fn parent_kind(self) -> &'static str {
        self.parent().map_or("", Self::kind)
    }

    /// From its parent to the root.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index + 1..self.after()).map(move |index| self.syntax.node(index))
    }

    /// Its children without comments.
    pub fn children(self) -> impl Iterator<Item = Self> {
        self.children_from(self.index + 1)
    }

    /// The siblings after it, without comments.
    pub fn later_siblings(self) -> impl Iterator<Item = Self> {
        self.parent().into_iter().flat_map(move |parent| parent.children_from(self.after()))
    }

    fn children_from(self, first: usize) -> impl Iterator<Item = Self> {
        let child_at = move |index| (index < self.after()).then(|| self.syntax.node(index));
        let all = std::iter::successors(child_at(first), move |child| child_at(child.after()));
        all.filter(|child| !child.is_comment())
    }

    pub fn named_children(self) -> impl Iterator<Item = Self> {
        self.children().filter(|child| child.is_named())
    }

    /// Its children, if it has exactly so many.
    pub fn parts<const N: usize>(self) -> Option<[Self; N]> {
        let mut children = self.children();
        let mut parts = [self; N];
        for part in &mut parts {
            *part = children.next()?;
        }
        children.next().is_none().then_some(parts)
    }

    /// Its first named child in a field.
    pub fn child(self, field: &str) -> Option<Self> {
        self.named_children().find(|child| child.field() == field)
    }

    pub fn child_of_kind(self, kind: &str) -> Option<Self> {
        self.children().find(|child| child.kind() == kind)
    }

    pub fn is_first_child(self) -> bool {
        self.parent().is_some_and(|parent| parent.index + 1 == self.index)
    }

    /// Whether it is the name of a variable, a member or a package.
    pub fn is_name(self) -> bool {
        match self.syntax.language {
            Language::Kotlin => matches!(self.kind(), "simple_identifier" | "interpolated_identifier"),
            _ => self.kind() == "identifier",
        }
    }

    /// The text of a name, without backticks or the sign that puts it into a Groovy string.
    pub fn name(self) -> &'s str {
        let is_in_string =
            self.syntax.language == Language::Groovy && self.parent_kind().starts_with("gstring");
        let text = self.text().trim_matches('`');
        if is_in_string { text.trim_start_matches('$') } else { text }
    }
}
