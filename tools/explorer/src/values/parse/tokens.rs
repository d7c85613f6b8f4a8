//! The tokens of a value, and what its literals mean.

use logos::Logos;

use crate::expression::Expression;
use crate::types::Primitive;

#[derive(Logos, Debug, Clone, Copy, PartialEq)]
#[logos(skip r"\s+")]
pub enum TokenKind {
    #[regex(r"[a-zA-Z_$\u{a1}-\u{10FFFF}][0-9a-zA-Z_$\u{a1}-\u{10FFFF}]*", priority = 1)]
    Name,
    #[regex(r"-?(0[xX][0-9a-fA-F_]+|[0-9][0-9_]*(\.[0-9]+)?([eE][-+]?[0-9]+)?)[lLfFdD]?")]
    Number,
    #[regex(r#""([^"\\]|\\.)*""#)]
    Text,
    #[regex(r"'([^'\\]|\\.|\\u[0-9a-fA-F]{4})'")]
    Letter,
    #[regex(r"[(){},.]|\[\]|<>")]
    Punctuation,
}

#[derive(Clone, Copy)]
pub struct Token<'t> {
    pub kind: TokenKind,
    pub text: &'t str,
}

/// The error says what is wrong.
pub fn tokens_of(text: &str) -> Result<Vec<Token<'_>>, String> {
    let mut tokens = Vec::new();
    for (kind, span) in TokenKind::lexer(text).spanned() {
        let Ok(kind) = kind else {
            let rest = &text[span.start..];
            return Err(format!("cannot read it from `{rest}` on. Use literals, constants, new and calls"));
        };
        tokens.push(Token { kind, text: &text[span] });
    }
    Ok(tokens)
}

/// Splits a list of values at the commas that are outside quotes and brackets.
pub fn split_list(text: &str) -> Vec<String> {
    let mut parts = Vec::new();
    let mut depth = 0_usize;
    let mut start = 0;
    for (_, span) in TokenKind::lexer(text).spanned().filter(|(kind, _)| *kind == Ok(TokenKind::Punctuation))
    {
        match &text[span.clone()] {
            "(" | "{" => depth += 1,
            ")" | "}" => depth = depth.saturating_sub(1),
            "," if depth == 0 => {
                parts.push(&text[start..span.start]);
                start = span.end;
            }
            _ => {}
        }
    }
    parts.push(&text[start..]);
    parts.into_iter().map(|part| part.trim().into()).collect()
}

/// The value of a number's token. A whole number too large for an `int` is a `long`. `None` if it is out of range.
pub fn number(token: &str) -> Option<Expression> {
    let text = token.replace('_', "").to_lowercase();
    let is_hexadecimal = text.contains("0x");
    if !is_hexadecimal && text.contains(['.', 'e', 'f', 'd']) {
        let primitive = if text.ends_with('f') { Primitive::Float } else { Primitive::Double };
        return Some(Expression::real(primitive, text.trim_end_matches(['f', 'd']).parse().ok()?));
    }
    let radix = if is_hexadecimal { 16 } else { 10 };
    let value = i64::from_str_radix(text.replace("0x", "").trim_end_matches('l'), radix).ok()?;
    let is_long = text.ends_with('l') || i32::try_from(value).is_err();
    Some(Expression::whole(if is_long { Primitive::Long } else { Primitive::Int }, value))
}

/// The UTF-16 units that a token in quotes stands for. The error says what is wrong.
pub fn unquoted(token: &str) -> Result<Vec<u16>, String> {
    let mut letters = token[1..token.len() - 1].chars();
    let mut units = Vec::new();
    while let Some(letter) = letters.next() {
        if letter != '\\' {
            units.extend_from_slice(letter.encode_utf16(&mut [0; 2]));
            continue;
        }
        units.push(match letters.next().expect("no token ends in a lone backslash") {
            'u' => {
                let digits = String::from_iter(letters.by_ref().take(4));
                let is_complete = digits.len() == 4 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
                let unit = u16::from_str_radix(&digits, 16).ok().filter(|_| is_complete);
                unit.ok_or_else(|| format!("\\u{digits} is no escape"))?
            }
            'n' => b'\n'.into(),
            'r' => b'\r'.into(),
            't' => b'\t'.into(),
            'b' => 0x08,
            'f' => 0x0c,
            '0' => 0,
            quoted @ ('\\' | '"' | '\'') => quoted as u16,
            other => return Err(format!("\\{other} is no escape")),
        });
    }
    Ok(units)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_splits_only_outside_quotes_and_brackets() {
        for (text, expected) in [
            ("1, 2 ,3", &["1", "2", "3"][..]),
            (r#"a b, "x,y", ','"#, &["a b", r#""x,y""#, "','"]),
            ("f(1, g(2, 3)), {4, 5}", &["f(1, g(2, 3))", "{4, 5}"]),
            (":-), b", &[":-)", "b"]),
            ("", &[""]),
        ] {
            assert_eq!(split_list(text), expected);
        }
    }

    #[test]
    fn a_number_has_the_type_that_java_gives_it() {
        let (whole, real) = (Expression::whole, Expression::real);
        for (text, expected) in [
            ("-1_000", Some(whole(Primitive::Int, -1000))),
            ("0xFE", Some(whole(Primitive::Int, 254))),
            ("7L", Some(whole(Primitive::Long, 7))),
            ("3000000000", Some(whole(Primitive::Long, 3_000_000_000))),
            ("2.5f", Some(real(Primitive::Float, 2.5))),
            ("1e3", Some(real(Primitive::Double, 1000.0))),
            ("99999999999999999999", None),
        ] {
            assert_eq!(number(text), expected, "{text}");
        }
    }

    #[test]
    fn escapes_are_javas() {
        let read = |token| unquoted(token).map(|units| String::from_utf16_lossy(&units));
        assert_eq!(read(r#""\t\u00e9\\\"\0𝄞""#), Ok("\té\\\"\0𝄞".into()));
        assert_eq!(read(r#""\q""#), Err(r"\q is no escape".into()));
        assert_eq!(read(r#""\u12""#), Err(r"\u12 is no escape".into()));
    }
}
