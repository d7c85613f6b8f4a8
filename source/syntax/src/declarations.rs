//! The package, the types and the methods that a source declares.

use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};

use crate::tree::Node;
use crate::{Language, Syntax, TokenKind};

/// The name in the declaration of a method, a constructor or a class.
#[derive(Debug, Clone)]
pub struct Header {
    /// That of a constructor is `<init>`. A class stands for the constructors that it does not write out.
    pub name: String,
    pub span: Range<usize>,
    /// The lines of the whole declaration.
    pub lines: RangeInclusive<u32>,
}

/// Whether a class of this package, as in `shop/tax`, can come from a text. Each class of a report asks this, so only
/// the text's head is parsed if that settles it.
pub fn has_package(text: &str, language: Language, package: &str) -> bool {
    if !text.contains("package") || !package.split('/').all(|part| text.contains(part)) {
        return package.is_empty();
    }
    let head = Syntax::parse(head_of(text), language);
    if !head.has_errors() && !head.package_clauses().is_empty() {
        let is_in_head = head.has_package(package);
        // Scala may have more clauses anywhere.
        if is_in_head || language != Language::Scala {
            return is_in_head;
        }
    }
    Syntax::parse(text, language).has_package(package)
}

/// A text up to the end of the first lines that look like package clauses.
fn head_of(text: &str) -> &str {
    let is_clause = |line: &str| line.trim_start().starts_with("package ");
    let mut end = 0;
    let mut has_clause = false;
    for line in text.split_inclusive('\n') {
        let goes_on = line.trim().is_empty() || line.trim_start().starts_with('.');
        if has_clause && !is_clause(line) && !goes_on {
            break;
        }
        has_clause |= is_clause(line);
        end += line.len();
    }
    &text[..end]
}

impl Syntax {
    fn has_package(&self, package: &str) -> bool {
        let clauses = self.package_clauses();
        if self.language() != Language::Scala {
            return clauses.first().map_or("", String::as_str) == package;
        }
        if package.is_empty() {
            // A clause with a body leaves the rest of the file in no package.
            let mut top_level = self.node(0).children();
            return !top_level.any(|node| node.kind() == "package_clause" && node.child("body").is_none());
        }
        // Scala's clauses nest, so some of them in order must spell the package.
        let wanted = format!("{package}/");
        let mut prefixes = BTreeSet::from([String::new()]);
        for clause in clauses {
            let longer = prefixes.iter().map(|outer| format!("{outer}{clause}/"));
            let longer: Vec<_> = longer.filter(|prefix| wanted.starts_with(prefix)).collect();
            prefixes.extend(longer);
        }
        prefixes.contains(&wanted)
    }

    /// The name after each keyword `package`, with slashes. Scala's `package object` counts as a clause. It goes by
    /// tokens, since a later error or a keyword in the name can undo the clause's node.
    fn package_clauses(&self) -> Vec<String> {
        let code = self.tokens().iter().filter(|token| token.kind != TokenKind::Comment);
        let words = code.map(|token| &self.text()[token.span.clone()]);
        let is_in_head = |word: &&str| self.language() == Language::Scala || *word != "{";
        let words: Vec<_> = words.take_while(is_in_head).collect();
        let mut clauses = Vec::new();
        for at in (0..words.len()).filter(|&at| {
            words[at] == "package" && (at == 0 || ![".", "[", ",", "("].contains(&words[at - 1]))
        }) {
            let mut rest = &words[at + 1..];
            if self.language() == Language::Scala {
                rest = rest.strip_prefix(&["object"]).unwrap_or(rest);
            }
            let mut parts = Vec::from_iter(rest.first().copied());
            while let [_, ".", part, ..] = rest {
                parts.push(part);
                rest = &rest[2..];
            }
            clauses.push(parts.join("/").replace('`', ""));
        }
        clauses
    }

    /// Whether it has the code of a top-level class. Kotlin's `expect` declarations have none.
    pub fn defines(&self, class: &str) -> bool {
        self.nodes().any(|node| {
            // Kotlin puts the top-level functions and properties of `Clock.kt` into the class `ClockKt`.
            let is_in_facade = class.ends_with("Kt")
                && node.parent_kind() == "source_file"
                && matches!(node.kind(), "function_declaration" | "property_declaration");
            let is_expected = || {
                let mut modifiers = node.child_of_kind("modifiers").into_iter().flat_map(Node::children);
                modifiers.any(|modifier| modifier.text() == "expect")
            };
            (is_in_facade || node.declared_type() == Some(class)) && !is_expected()
        })
    }

    /// Each comes after those around it.
    pub fn headers(&self) -> Vec<Header> {
        let header = |node: Node| {
            let (token, is_constructor) = match node.kind() {
                "method_declaration" | "function_definition" => (node.child("name")?, false),
                "function_declaration" => (node.children().find(|child| child.is_name())?, false),
                "constructor_declaration" | "compact_constructor_declaration" => (node.child("name")?, true),
                "secondary_constructor" => (node.child_of_kind("constructor")?, true),
                _ => (node.name_of_type()?, true),
            };
            let name = if is_constructor || token.text() == "this" { "<init>" } else { token.name() };
            Some(Header { name: name.into(), span: token.span(), lines: node.lines() })
        };
        self.nodes().filter_map(header).collect()
    }

    /// The name and the bytes of the body of each Java method whose class has a name and is in no method.
    pub fn method_bodies(&self) -> impl Iterator<Item = (&str, Range<usize>)> {
        let is_in_named_class = |method: &Node| {
            method.ancestors().all(|outer| {
                outer.is_type_body()
                    || outer.declared_type().is_some()
                    || matches!(outer.kind(), "program" | "enum_body_declarations")
            })
        };
        let methods =
            self.nodes().filter(|node| node.kind() == "method_declaration").filter(is_in_named_class);
        methods.filter_map(|method| Some((method.child("name")?.text(), method.child("body")?.span())))
    }
}

impl<'s> Node<'s> {
    /// The name of the class or its like that it declares.
    pub(crate) fn declared_type(self) -> Option<&'s str> {
        self.name_of_type().map(Self::name)
    }

    fn name_of_type(self) -> Option<Self> {
        let what = self.kind().strip_suffix("_declaration").or(self.kind().strip_suffix("_definition"))?;
        if !matches!(what, "class" | "interface" | "enum" | "record" | "annotation_type" | "object" | "trait")
        {
            return None;
        }
        self.child("name").or_else(|| self.child_of_kind("type_identifier"))
    }

    /// Whether its children are the members of a class or its like.
    pub(crate) fn is_type_body(self) -> bool {
        matches!(
            self.kind(),
            "class_body"
                | "interface_body"
                | "enum_body"
                | "annotation_type_body"
                | "enum_class_body"
                | "template_body"
                | "trait_body"
        )
    }
}

#[cfg(test)]
mod tests {
    use super::Language::{AspectJ, Groovy, Java, Kotlin, Scala};
    use super::*;

    #[test]
    fn finds_the_package_however_it_is_written() {
        for (language, text) in [
            (Java, "/* package other; */ package shop.in;"),
            (Java, "/*\npackage shop;\n\n*/ package shop.in;"),
            (Java, "// package other\npackage shop\n\n  . in ;class A {}"),
            (AspectJ, "package shop.in;\naspect A { before(): call(* *(..)) {} }"),
            (Kotlin, "@file:JvmName(\"Tax\")\npackage shop.`in`\n\nimport a.b"),
            (Kotlin, "/* a /* nested */ package other */ package shop.`in`"),
            (Groovy, "#!/usr/bin/env groovy\npackage shop.in\n"),
        ] {
            let found = ["shop/in", "shop", ""].map(|package| has_package(text, language, package));
            assert_eq!(found, [true, false, false], "{text}");
        }
        assert!(has_package("def a = [package: 1]\nclass A { def b = a.package }", Groovy, ""));
        assert!(has_package("class A { String s = \" package shop;\"; }", Java, ""));
    }

    #[test]
    fn the_clauses_of_scala_nest() {
        let has = |package| {
            has_package(
                "package com.shop\n\npackage tax\npackage a { }\npackage object b { }",
                Scala,
                package,
            )
        };
        assert!(has("com/shop/tax") && has("com/shop/tax/a") && has("com/shop/tax/b"));
        assert!(!has("com/mail") && !has("shop/tax") && !has(""));
    }

    #[test]
    fn an_expected_declaration_defines_nothing() {
        let common =
            Syntax::parse("expect class Clock\nexpect fun now(): Long\nclass Timer(val a: Int)", Kotlin);
        let actual = Syntax::parse("actual class Clock\nactual fun now() = 1L", Kotlin);
        assert_eq!(["Clock", "ClockKt", "Timer"].map(|class| common.defines(class)), [false, false, true]);
        assert_eq!(["Clock", "ClockKt", "Timer"].map(|class| actual.defines(class)), [true, true, false]);
    }
}
