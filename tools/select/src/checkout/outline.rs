//! Tells the bodies of a Java source's methods from the rest of it, so that an edit needs no compiler to be placed.
//!
//! Whatever is not plainly the body of a method belongs to the rest, where a change concerns the whole file.

use std::collections::BTreeMap;

use ducat_data::SourceOutline;
use ducat_syntax::{Language, Syntax, TokenKind};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The compiler replaces these first, so they may start or end a comment or a literal.
const ESCAPED_DELIMITERS: [&str; 7] = ["u0022", "u0027", "u005c", "u000a", "u000d", "u002a", "u002f"];

/// Where the hash of the rest starts. Change it with the way of hashing: an outline that was stored before then differs
/// in its rest, so an edit concerns the whole file.
const REVISION: u64 = 2;

/// Hashes the bodies of the methods of each name, and the rest. `None` if the text may not be read as the compiler reads it.
pub fn outline_of(text: &str) -> Option<SourceOutline> {
    let plain = text.replace("\r\n", "\n");
    let lower_case = plain.to_ascii_lowercase();
    if plain.contains(['\r', '\u{FFFD}'])
        || ESCAPED_DELIMITERS.iter().any(|escape| lower_case.contains(escape))
    {
        return None;
    }
    let syntax = Syntax::parse(plain, Language::Java);
    if syntax.has_errors() {
        return None;
    }
    let hash = |span, seed| {
        let code = syntax.tokens_in(span).iter().filter(|token| token.kind != TokenKind::Comment);
        code.fold(seed, |hash, token| xxh3_64_with_seed(syntax.text()[token.span.clone()].as_bytes(), hash))
    };
    let mut outline = SourceOutline { rest: REVISION, bodies: BTreeMap::new() };
    let mut done = 0;
    for (name, body) in syntax.method_bodies() {
        // The method still has a body.
        outline.rest = xxh3_64_with_seed(b"{}", hash(done..body.start, outline.rest));
        done = body.end;
        let of_name = outline.bodies.entry(name.into()).or_default();
        *of_name = hash(body, *of_name);
    }
    outline.rest = hash(done..syntax.text().len(), outline.rest);
    Some(outline)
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
    fn against_an_outline_of_the_first_release_an_edit_concerns_the_file() {
        let source = "package canteen; class Sum { int one() { return 1; } int two() { return 2; } }\n";
        // That release stored these hashes for it.
        let bodies = [("one".into(), 0xb248_d538_2f4d_b98f), ("two".into(), 0x174a_e60d_80d7_3572)];
        let stored = SourceOutline { rest: 0x5bea_11cf_831f_9a3b, bodies: bodies.into() };
        assert_eq!(edited_methods(&stored, &outline_of(&source.replace('1', "3")).unwrap()), None);
    }

    #[test]
    fn any_other_edit_concerns_the_file() {
        for old in ["= 1", "(2", "(3", "(4", "(5", "(6", "(8", " 9", "(11", "{13", "X, Y", "extends B"] {
            assert_eq!(edited(old, &format!("{old}0")), None, "{old}");
        }
        assert_eq!(edited("/* } */", "// \\u000a go();\n"), None);
        assert_eq!(edited("go(7,", "go(7"), None);
    }
}
