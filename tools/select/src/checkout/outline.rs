//! Tells the bodies of a Java source's methods from the rest of it, so that an edit needs no compiler to be placed.
//!
//! Whatever is not plainly the body of a method belongs to the rest, where a change concerns the whole file.

use std::collections::BTreeMap;

use ducat_data::SourceOutline;
use ducat_project::lexer::{Language, code_tokens, is_in_word, join_signs};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The compiler replaces these first, so they may start or end a comment or a literal.
const ESCAPED_DELIMITERS: [&str; 7] = ["u0022", "u0027", "u005c", "u000a", "u000d", "u002a", "u002f"];

/// A run of these is one token, so that `- -` is not `--`. Stored hashes depend on where tokens end.
const OPERATOR_SIGNS: &str = "+-*/%&|^!<>";

/// Hashes the bodies of the methods of each name, and the rest. `None` if the text may not be read as the compiler reads it.
pub fn outline_of(text: &str) -> Option<SourceOutline> {
    let plain = text.replace("\r\n", "\n");
    let lower_case = plain.to_ascii_lowercase();
    if plain.contains(['\r', '\u{FFFD}'])
        || ESCAPED_DELIMITERS.iter().any(|escape| lower_case.contains(escape))
    {
        return None;
    }
    let tokens = join_signs(&plain, code_tokens(&plain, Language::Java), OPERATOR_SIGNS);
    let tokens: Vec<_> = tokens.map(|token| token.text).collect();
    if tokens.contains(&"\\") {
        return None;
    }
    let mut outline = SourceOutline { rest: 0, bodies: BTreeMap::new() };
    // The tokens of the declaration so far, without those in parentheses.
    let mut header = Vec::new();
    let mut at = 0;
    while let Some(&token) = tokens.get(at) {
        let is_block = token == "{" && !declares_type(&header);
        let end = if is_block || token == "(" { end_of_group(&tokens, at)? } else { at + 1 };
        let method = if is_block { method_in(&header) } else { None };
        let hash = match method {
            Some(name) => {
                // The method still has a body.
                outline.rest = xxh3_64_with_seed(b"{}", outline.rest);
                outline.bodies.entry(name.into()).or_default()
            }
            None => &mut outline.rest,
        };
        for token in &tokens[at..end] {
            *hash = xxh3_64_with_seed(token.as_bytes(), *hash);
        }
        if token == ";" || (["{", "}"].contains(&token) && !header.contains(&"=")) {
            header.clear();
        } else {
            header.push(token);
        }
        at = end;
    }
    Some(outline)
}

/// The position after the bracket that closes the one at `start`.
fn end_of_group(tokens: &[&str], start: usize) -> Option<usize> {
    let mut depth = 0;
    for (at, token) in tokens.iter().enumerate().skip(start) {
        match *token {
            "{" | "(" => depth += 1,
            "}" | ")" => depth -= 1,
            _ => {}
        }
        if depth == 0 {
            return Some(at + 1);
        }
    }
    None
}

fn declares_type(header: &[&str]) -> bool {
    let starts_type = |pair: &[&str]| {
        ["class", "interface", "enum", "record"].contains(&pair[0]) && pair[1].starts_with(is_in_word)
    };
    !header.contains(&"=") && header.windows(2).any(starts_type)
}

/// The name of the method that has this header. Constructors and the constants of enums have no type before theirs.
fn method_in<'t>(header: &[&'t str]) -> Option<&'t str> {
    let before_throws = header.split(|&token| token == "throws").next()?;
    let [.., before_type, result, name, "("] = [&[""][..], before_throws].concat()[..] else { return None };
    let is_type = result.ends_with(|letter| is_in_word(letter) || "]>".contains(letter))
        && !["public", "protected", "private"].contains(&result)
        && before_type != "@";
    if is_type && !header.contains(&"=") { Some(name) } else { None }
}

/// The names of the methods whose bodies differ, or `None` if anything else does.
pub fn edited_methods<'o>(old: &SourceOutline, new: &'o SourceOutline) -> Option<Vec<&'o str>> {
    if old.rest != new.rest {
        return None;
    }
    let edited = new.bodies.iter().filter(|(name, hash)| old.bodies.get(*name) != Some(hash));
    Some(edited.map(|(name, _)| name.as_str()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str = r#"
        @Marks({@Mark(A.class)}) public class A<T> extends B {
            static final int LIMIT = 1;
            Runnable job = ready ? new Job() { void run() { go(2); } } : new Job() { void run() { go(3); } };
            static { go(4); }
            @Inject public A(int x) { go(5); }
            @Get("/{id}") List<T> find(@Id(6) int id) throws X, Y { return go(7, "}" /* } */); }
            enum Size { SMALL(8) { int of() { return 9; } }, LARGE(0); int of() { return - -10; } }
            record Pair(int[] a) { Pair { go(11); } int[] first() { return go('{', 12); } }
            @interface Mark { int[] value() default {13}; }
        }"#;

    fn edited(old: &str, new: &str) -> Option<String> {
        assert!(SOURCE.contains(old), "{old}");
        let after = outline_of(&SOURCE.replace(old, new))?;
        edited_methods(&outline_of(SOURCE).unwrap(), &after).map(|names| names.join(" "))
    }

    #[test]
    fn an_edit_in_a_body_concerns_its_method() {
        assert_eq!(edited("7", "70").unwrap(), "find");
        assert_eq!(edited("\"}\"", "\"} \"").unwrap(), "find");
        assert_eq!(edited("- -10", "--10").unwrap(), "of");
        assert_eq!(edited("12", "0").unwrap(), "first");
        assert_eq!(edited("/* } */", "// other\n").unwrap(), "");
    }

    #[test]
    fn any_other_edit_concerns_the_file() {
        for old in ["= 1", "(2", "(3", "(4", "(5", "(6", "(8", " 9", "(11", "{13", "X, Y", "extends B"] {
            assert_eq!(edited(old, &format!("{old}0")), None, "{old}");
        }
        assert_eq!(edited("/* } */", "// \\u000a go();\n"), None);
    }
}
