//! Reads the package and the top-level names that a source file declares.

use std::collections::BTreeSet;

use super::lexer::{Language, Token, TokenKind, code_tokens};
use super::{SourceFile, with_plain_line_ends};

/// The words that start the declaration of a type in any of the languages.
pub const TYPE_KEYWORDS: [&str; 7] = ["class", "interface", "enum", "record", "object", "trait", "aspect"];

pub(super) struct Declarations {
    text: String,
    language: Language,
}

impl Declarations {
    /// `None` if the file cannot be read.
    pub fn of(file: &SourceFile) -> Option<Self> {
        Some(Self {
            text: with_plain_line_ends(&file.read().ok()?).into(),
            language: Language::of(&file.path),
        })
    }

    /// Whether a class of this package, as in `shop/tax`, can come from the file.
    pub fn has_package(&self, package: &str) -> bool {
        if self.language == Language::Scala {
            return self.has_scala_package(package);
        }
        let header: Vec<_> = self.tokens().take_while(|token| token.text != "{").collect();
        self.package_clauses(&header).first().map_or("", String::as_str) == package
    }

    /// Scala's clauses nest, so some of them in order must spell the package.
    fn has_scala_package(&self, package: &str) -> bool {
        let tokens: Vec<_> = self.tokens().collect();
        let clauses = self.package_clauses(&tokens);
        if package.is_empty() {
            // A clause with braces leaves the rest of the file in no package.
            return clauses.is_empty() || tokens.iter().any(|token| token.text == "{");
        }
        let wanted = format!("{package}/");
        let mut prefixes = BTreeSet::from([String::new()]);
        for clause in clauses {
            let longer = prefixes.iter().map(|outer| format!("{outer}{clause}/"));
            let longer: Vec<_> = longer.filter(|prefix| wanted.starts_with(prefix)).collect();
            prefixes.extend(longer);
        }
        prefixes.contains(&wanted)
    }

    /// Whether the file has the code of a top-level class. Kotlin's `expect` declarations have none.
    pub fn defines(&self, class: &str) -> bool {
        let tokens: Vec<_> = self.tokens().collect();
        tokens.chunk_by(|one, next| one.line == next.line).any(|line| {
            let words = line.iter().filter(|token| token.kind == TokenKind::Word);
            let words: Vec<_> = words.map(|token| token.text).collect();
            let names_class =
                words.windows(2).any(|pair| TYPE_KEYWORDS.contains(&pair[0]) && pair[1] == class);
            // Kotlin puts the top-level functions and properties of `Clock.kt` into the class `ClockKt`.
            let is_indented = self.text[..line[0].start].ends_with(|letter| letter != '\n');
            let is_in_facade = class.ends_with("Kt")
                && !is_indented
                && words.iter().any(|word| ["fun", "val", "var"].contains(word))
                && !words.iter().any(|word| TYPE_KEYWORDS.contains(word));
            (names_class || is_in_facade) && !words.contains(&"expect")
        })
    }

    fn tokens(&self) -> impl Iterator<Item = Token<'_>> {
        code_tokens(&self.text, self.language)
    }

    /// The name after each `package`, with slashes. Scala's `package object` counts as a clause.
    fn package_clauses(&self, tokens: &[Token]) -> Vec<String> {
        let mut clauses = Vec::new();
        for (index, _) in tokens.iter().enumerate().filter(|(_, token)| token.text == "package") {
            let is_name = index > 0
                && [".", "`"].contains(&tokens[index - 1].text)
                && tokens[index - 1].touches(&tokens[index]);
            if is_name {
                continue;
            }
            let name = match &tokens[index + 1..] {
                [first, rest @ ..] if first.text == "object" && self.language == Language::Scala => rest,
                rest => rest,
            };
            clauses.extend(self.qualified_name(name));
        }
        clauses
    }

    /// The dotted name that some tokens start with, with slashes. Its parts may be in backticks.
    fn qualified_name(&self, mut tokens: &[Token]) -> Option<String> {
        let mut parts = Vec::new();
        loop {
            let (first, rest) = tokens.split_first()?;
            if first.text == "`" {
                let closing = rest.iter().position(|token| token.text == "`")?;
                parts.push(&self.text[first.span().end..rest[closing].start]);
                tokens = &rest[closing + 1..];
            } else if first.kind == TokenKind::Word {
                parts.push(&self.text[first.span()]);
                tokens = rest;
            } else {
                return None;
            }
            match tokens {
                [dot, rest @ ..] if dot.text == "." => tokens = rest,
                _ => return Some(parts.join("/")),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(text: &str, language: Language) -> Declarations {
        Declarations { text: text.into(), language }
    }

    #[test]
    fn finds_the_package_however_it_is_written() {
        for text in [
            "/* package other; */ package shop.in;",
            "// package other\npackage shop\n  . in ;class A {}",
            "@file:JvmName(\"Tax\")\npackage shop.`in`\n\nimport a.b",
            "/* a /* nested */ package other */ package shop.in",
            "#!/usr/bin/env groovy\r\npackage shop.in\r\n",
        ] {
            assert!(of(text, Language::Kotlin).has_package("shop/in"), "{text}");
            assert!(
                !of(text, Language::Kotlin).has_package("shop")
                    && !of(text, Language::Kotlin).has_package(""),
                "{text}"
            );
        }
        assert!(of("class A { String s = \" package shop;\"; }", Language::Kotlin).has_package(""));
    }

    #[test]
    fn the_clauses_of_scala_nest() {
        let file = of("package com.shop\npackage tax\npackage a { }\npackage object b { }", Language::Scala);
        for package in ["com/shop/tax", "com/shop/tax/a", "com/shop/tax/b"] {
            assert!(file.has_package(package), "{package}");
        }
        assert!(!file.has_package("com/mail") && !file.has_package("shop/tax"));
    }

    #[test]
    fn an_expected_declaration_defines_nothing() {
        let common =
            of("expect class Clock\nexpect fun now(): Long\nclass Timer(val a: Int)", Language::Kotlin);
        let actual = of("actual class Clock\nactual fun now() = 1L", Language::Kotlin);
        assert_eq!(["Clock", "ClockKt", "Timer"].map(|class| common.defines(class)), [false, false, true]);
        assert_eq!(["Clock", "ClockKt", "Timer"].map(|class| actual.defines(class)), [true, true, false]);
    }
}
