//! The constants that source code can write.

use ducat_classfile::{Constant, display};

use crate::Class;

#[derive(Debug, Clone, PartialEq)]
pub enum Literal {
    Whole(i64),
    Real(f64),
    Letter(u16),
    Text(String),
}

impl Literal {
    pub(crate) fn of(class: &Class, index: u16) -> Option<Self> {
        Some(match class.file.pool.get(index) {
            Constant::Integer(value) => Self::Whole(value.into()),
            Constant::Long(bits) => Self::Whole(bits as i64),
            Constant::Float(bits) => Self::Real(f32::from_bits(bits).to_string().parse().ok()?),
            Constant::Double(bits) => Self::Real(f64::from_bits(bits)),
            Constant::String(text) => Self::Text(display(class.file.pool.utf8(text).ok()?).into()),
            _ => return None,
        })
    }

    pub(super) fn as_letter(&self) -> Self {
        match *self {
            Self::Whole(code) if let Ok(letter) = code.try_into() => Self::Letter(letter),
            _ => self.clone(),
        }
    }
}

/// Quotes as Java writes a string or a character, in ASCII.
pub fn quoted(letters: impl IntoIterator<Item = u16>, quote: char) -> String {
    let escaped = |letter: u16| match u8::try_from(letter).map(char::from) {
        Ok('\n') => "\\n".into(),
        Ok('\r') => "\\r".into(),
        Ok('\t') => "\\t".into(),
        Ok(plain) if plain == quote || plain == '\\' => format!("\\{plain}"),
        Ok(plain @ ' '..='~') => plain.to_string(),
        _ => format!("\\u{letter:04x}"),
    };
    format!("{quote}{}{quote}", String::from_iter(letters.into_iter().map(escaped)))
}

#[test]
fn quotes_and_what_is_not_printable_ascii_are_escaped() {
    assert_eq!(quoted("a'\"\\\n\u{e9}".encode_utf16(), '"'), r#""a'\"\\\n\u00e9""#);
}
