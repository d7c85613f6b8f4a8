//! The calls that a test makes to cover a pair, as in "new Cart(); clear(); total(), with no add() between".

use std::fmt;

/// A long list of methods to avoid is cut after this many.
const SHOWN_OVERWRITERS: usize = 4;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CallSequence {
    pub calls: Vec<Call>,
    /// The names of the other methods that may overwrite the value between the last two calls.
    pub overwriters: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Call {
    /// The dotted name of the method's class.
    pub class: String,
    pub method: String,
    pub descriptor: String,
    /// How the call is told, as in "checkout() through reset()".
    pub text: String,
}

impl fmt::Display for CallSequence {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let calls: Vec<_> = self.calls.iter().map(|call| call.text.as_str()).collect();
        out.write_str(&calls.join("; "))?;
        let when = if calls.len() > 1 { "between" } else { "before it" };
        match self.overwriters.as_slice() {
            [] => Ok(()),
            [only] => write!(out, ", with no {only} {when}"),
            all if all.len() > SHOWN_OVERWRITERS + 1 => {
                let shown = all[..SHOWN_OVERWRITERS].join(", ");
                let others = all.len() - SHOWN_OVERWRITERS;
                write!(out, ", with no {shown} or any of {others} more {when}")
            }
            [earlier @ .., last] => write!(out, ", with no {} or {last} {when}", earlier.join(", ")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_list_of_overwriters_is_cut_but_never_by_one() {
        let call = |text: &str| Call {
            class: String::new(),
            method: String::new(),
            descriptor: String::new(),
            text: text.into(),
        };
        for (overwriters, expected) in [
            ("", "f(); g()"),
            ("a", "f(); g(), with no a between"),
            ("a b c d e", "f(); g(), with no a, b, c, d or e between"),
            ("a b c d e f", "f(); g(), with no a, b, c, d or any of 2 more between"),
        ] {
            let overwriters = overwriters.split_whitespace().map(String::from).collect();
            let sequence = CallSequence { calls: vec![call("f()"), call("g()")], overwriters };
            assert_eq!(sequence.to_string(), expected);
        }
    }
}
