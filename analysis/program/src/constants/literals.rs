//! Finds the literals that could spell a secret in a Java expression, as `DucatLiterals.java` writes one.

use std::iter::Peekable;
use std::str::Chars;

const BYTE_CAST: &str = "(byte) ";

#[derive(Debug, PartialEq)]
pub(super) enum Literal {
    /// A character or a byte that is the whole expression.
    Letter(i32),
    /// A string, or the characters or bytes of an array.
    Text(String),
    /// The string of which a `BigInteger` or a `BigDecimal` is made.
    BigNumber(String),
}

/// `None` if the expression is malformed.
pub(super) fn literals_in(expression: &str) -> Option<Vec<Literal>> {
    if let Some(number) = expression.strip_prefix(BYTE_CAST) {
        return Some(vec![Literal::Letter(number.parse().ok()?)]);
    }
    if let Some(quoted) = expression.strip_prefix('\'') {
        let letter = read_quoted(&mut quoted.chars().peekable(), '\'')?.chars().next()?;
        return Some(vec![Literal::Letter(letter as i32)]);
    }
    let mut literals = Vec::new();
    let mut rest = expression.chars().peekable();
    // The code since the last string or byte.
    let mut code = String::new();
    // The characters or bytes since the last brace.
    let mut elements = String::new();
    while let Some(letter) = rest.next() {
        match letter {
            '"' => {
                let text = read_quoted(&mut rest, '"')?;
                let is_number = code.ends_with("math.BigInteger(") || code.ends_with("math.BigDecimal(");
                literals.push(if is_number { Literal::BigNumber(text) } else { Literal::Text(text) });
                code.clear();
            }
            '\'' => elements += &read_quoted(&mut rest, '\'')?,
            '{' | '}' => literals.push(Literal::Text(std::mem::take(&mut elements))),
            _ => code.push(letter),
        }
        if code.ends_with(BYTE_CAST) {
            elements.push(letter_of(read_number(&mut rest)?));
            code.clear();
        }
    }
    Some(literals)
}

/// The letter for an element of an array of characters or bytes. A negative number is a byte.
pub(super) fn letter_of(number: i32) -> char {
    let code = if number < 0 { number & 0xFF } else { number };
    char::from_u32(code as u32).unwrap_or(char::REPLACEMENT_CHARACTER)
}

fn read_number(rest: &mut Peekable<Chars>) -> Option<i32> {
    let mut digits = String::new();
    while let Some(digit) = rest.next_if(|&next| next == '-' || next.is_ascii_digit()) {
        digits.push(digit);
    }
    digits.parse().ok()
}

/// Reads up to and past the closing quote, and undoes the escapes.
fn read_quoted(rest: &mut Peekable<Chars>, quote: char) -> Option<String> {
    let mut units = Vec::new();
    loop {
        let unit = match rest.next()? {
            letter if letter == quote => return Some(String::from_utf16_lossy(&units)),
            '\\' => match rest.next()? {
                'n' => b'\n'.into(),
                'r' => b'\r'.into(),
                't' => b'\t'.into(),
                'u' => u16::from_str_radix(&String::from_iter(rest.take(4)), 16).ok()?,
                other => other as u16,
            },
            letter => letter as u16,
        };
        units.push(unit);
    }
}
