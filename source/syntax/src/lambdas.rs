//! Tells which lambda a node is in. A lambda shares its lines with the code around it, but is another method.

use std::ops::RangeInclusive;

use crate::Syntax;
use crate::tree::Node;

/// A lambda, a closure or an anonymous function, by its lines and its first byte.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Lambda {
    pub start: usize,
    pub lines: RangeInclusive<u32>,
}

/// For each node, the innermost lambda around it that is in the same class.
pub(crate) struct Lambdas<'s>(Vec<Option<Node<'s>>>);

impl<'s> Lambdas<'s> {
    pub fn of(syntax: &'s Syntax) -> Self {
        let mut innermost = Vec::with_capacity(syntax.nodes().len());
        for node in syntax.nodes() {
            innermost.push(match node.kind() {
                "lambda_expression" | "lambda_literal" | "anonymous_function" | "closure" => Some(node),
                _ if node.is_type_body() => None,
                _ => node.parent().and_then(|parent| innermost[parent.index]),
            });
        }
        Self(innermost)
    }

    pub fn around(&self, node: Node) -> Option<Lambda> {
        self.0[node.index].map(|lambda| Lambda { start: lambda.span().start, lines: lambda.lines() })
    }
}
