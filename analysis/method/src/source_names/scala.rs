//! Scala spells out operators, qualifies private members that other classes reach, and numbers local functions.

const OPERATORS: [(&str, char); 18] = [
    ("amp", '&'),
    ("at", '@'),
    ("bang", '!'),
    ("bar", '|'),
    ("bslash", '\\'),
    ("colon", ':'),
    ("div", '/'),
    ("eq", '='),
    ("greater", '>'),
    ("hash", '#'),
    ("less", '<'),
    ("minus", '-'),
    ("percent", '%'),
    ("plus", '+'),
    ("qmark", '?'),
    ("tilde", '~'),
    ("times", '*'),
    ("up", '^'),
];

pub(super) fn without_mangling(name: &str) -> String {
    const LAMBDA: &str = "$anonfun$";
    if let Some(rest) = name.strip_prefix(LAMBDA) {
        return format!("{LAMBDA}{}", decode(rest));
    }
    let name = name.split_once("$$").map_or(name, |(_, own)| own);
    let name = decode(name.strip_suffix("$extension").unwrap_or(name));
    match name.split_once('$') {
        Some((local, number)) if !local.is_empty() && number.parse::<u32>().is_ok() => local.into(),
        _ => name,
    }
}

fn decode(name: &str) -> String {
    let mut parts = name.split('$');
    let mut decoded = String::from(parts.next().unwrap_or_default());
    for part in parts {
        let (letter, rest) = operator(part).or_else(|| escaped(part)).unwrap_or(('$', part));
        decoded.push(letter);
        decoded.push_str(rest);
    }
    decoded
}

/// The operator that a part starts with, and the rest of the part.
fn operator(part: &str) -> Option<(char, &str)> {
    OPERATORS.iter().find_map(|&(word, letter)| Some((letter, part.strip_prefix(word)?)))
}

/// As in `u0020`.
fn escaped(part: &str) -> Option<(char, &str)> {
    let (digits, rest) = part.strip_prefix('u')?.split_at_checked(4)?;
    Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, rest))
}
