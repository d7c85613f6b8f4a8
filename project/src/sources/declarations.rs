//! Reads the package and the top-level names that a source file declares.

use super::comments::without_comments_and_literals;
use super::{SourceFile, with_plain_line_ends};

pub(super) const TYPE_KEYWORDS: [&str; 7] =
    ["class", "interface", "enum", "record", "object", "trait", "aspect"];

pub(super) struct Declarations {
    /// Without comments and literals.
    code: String,
    is_scala: bool,
}

impl Declarations {
    pub fn of(file: &SourceFile) -> Option<Self> {
        let code =
            without_comments_and_literals(&with_plain_line_ends(&file.read().ok()?), file.has_raw_blocks());
        Some(Self { code, is_scala: file.has_extension("scala") })
    }

    /// Whether a class of this package, as in `shop/tax`, can come from the file.
    pub fn has_package(&self, package: &str) -> bool {
        if self.is_scala {
            return self.has_scala_package(package);
        }
        let header = self.code.split('{').next().unwrap_or_default();
        package_clauses(header).next().unwrap_or_default() == package
    }

    /// Scala's clauses nest, so some of them in order must spell the package.
    fn has_scala_package(&self, package: &str) -> bool {
        let mut spelled = vec![String::new()];
        for clause in package_clauses(&self.code) {
            let longer = spelled.iter().map(|outer| format!("{outer}{clause}/"));
            spelled.extend(Vec::from_iter(longer.filter(|it| format!("{package}/").starts_with(it))));
            spelled.sort();
            spelled.dedup();
        }
        if package.is_empty() {
            return package_clauses(&self.code).next().is_none() || self.code.contains('{');
        }
        spelled.contains(&format!("{package}/"))
    }

    /// Whether it has the code of a top-level class. Kotlin's `expect` declarations have none.
    pub fn defines(&self, class: &str) -> bool {
        self.code.lines().any(|line| {
            let words: Vec<_> = line.split(|it| !is_in_name(it)).filter(|it| !it.is_empty()).collect();
            let names_class = words.windows(2).any(|it| TYPE_KEYWORDS.contains(&it[0]) && it[1] == class);
            let is_in_facade = class.ends_with("Kt")
                && !line.starts_with(char::is_whitespace)
                && words.iter().any(|word| ["fun", "val", "var"].contains(word))
                && !words.iter().any(|word| TYPE_KEYWORDS.contains(word));
            (names_class || is_in_facade) && !words.contains(&"expect")
        })
    }
}

pub(super) fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_' || letter == '$'
}

/// The name after each `package`, with slashes. Scala's `package object` counts as a clause.
fn package_clauses(code: &str) -> impl Iterator<Item = String> {
    code.match_indices("package").filter_map(|(at, keyword)| {
        let starts_word =
            code[..at].chars().next_back().is_none_or(|it| it.is_whitespace() || ";{".contains(it));
        let rest = code[at + keyword.len()..].strip_prefix(char::is_whitespace).filter(|_| starts_word)?;
        let mut rest = rest.trim_start().strip_prefix("object ").unwrap_or(rest);
        let mut parts = Vec::new();
        loop {
            rest = rest.trim_start();
            let (part, after) = match rest.strip_prefix('`') {
                Some(quoted) => quoted.split_once('`')?,
                None => rest.split_at(rest.find(|it| !is_in_name(it)).unwrap_or(rest.len())),
            };
            parts.push(part);
            match after.trim_start().strip_prefix('.') {
                Some(next) => rest = next,
                None => return Some(parts.join("/")),
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(text: &str, is_scala: bool) -> Declarations {
        Declarations { code: without_comments_and_literals(text, true), is_scala }
    }

    #[test]
    fn finds_the_package_however_it_is_written() {
        for text in [
            "/* package other; */ package shop.in;",
            "// package other\npackage shop\n  . in ;class A {}",
            "@file:JvmName(\"Tax\")\npackage shop.`in`\n\nimport a.b",
            "#!/usr/bin/env groovy\r\npackage shop.in\r\n",
        ] {
            assert!(of(text, false).has_package("shop/in"), "{text}");
            assert!(!of(text, false).has_package("shop") && !of(text, false).has_package(""), "{text}");
        }
        assert!(of("class A { String s = \" package shop;\"; }", false).has_package(""));
    }

    #[test]
    fn the_clauses_of_scala_nest() {
        let file = of("package com.shop\npackage tax\npackage a { }\npackage object b { }", true);
        for package in ["com/shop/tax", "com/shop/tax/a", "com/shop/tax/b"] {
            assert!(file.has_package(package), "{package}");
        }
        assert!(!file.has_package("com/mail") && !file.has_package("shop/tax"));
    }

    #[test]
    fn an_expected_declaration_defines_nothing() {
        let common = of("expect class Clock\nexpect fun now(): Long\nclass Timer(val a: Int)", false);
        let actual = of("actual class Clock\nactual fun now() = 1L", false);
        assert_eq!(["Clock", "ClockKt", "Timer"].map(|it| common.defines(it)), [false, false, true]);
        assert_eq!(["Clock", "ClockKt", "Timer"].map(|it| actual.defines(it)), [true, true, false]);
    }
}
