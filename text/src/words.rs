//! Small pieces of English.

/// A count with its noun, as in "1 class" or "2 branches".
pub fn plural(count: usize, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with('s') || noun.ends_with("ch") => "es",
        _ => "s",
    };
    format!("{count} {noun}{ending}")
}

/// A number as a rank, such as "2nd".
pub fn ordinal(number: usize) -> String {
    let ending = match (number % 10, number % 100) {
        (_, 11..=13) => "th",
        (1, _) => "st",
        (2, _) => "nd",
        (3, _) => "rd",
        _ => "th",
    };
    format!("{number}{ending}")
}

/// The first name and a count of the others, as in "shop.Cart (and 2 more)".
pub fn first_of(names: &[impl AsRef<str>]) -> Option<String> {
    let (first, rest) = names.split_first()?;
    let more = if rest.is_empty() { String::new() } else { format!(" (and {} more)", rest.len()) };
    Some(format!("{}{more}", first.as_ref()))
}

/// At most `limit` names and a count of the others, as in "Cart, Item and 2 more".
pub fn first_few(names: impl IntoIterator<Item = impl AsRef<str>>, limit: usize) -> String {
    let mut names = names.into_iter();
    let shown: Vec<_> = names.by_ref().take(limit).map(|name| name.as_ref().to_owned()).collect();
    match names.count() {
        0 => shown.join(", "),
        others => format!("{} and {others} more", shown.join(", ")),
    }
}

/// Escapes control characters. A class file may put anything in a name, including what a terminal would obey.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        if letter.is_control() { shown.extend(letter.escape_default()) } else { shown.push(letter) }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nouns_and_ranks_take_their_endings() {
        assert_eq!(
            [plural(1, "class"), plural(0, "class"), plural(2, "branch")],
            ["1 class", "0 classes", "2 branches"]
        );
        assert_eq!(
            [1, 2, 3, 4, 11, 13, 21, 112].map(ordinal).join(" "),
            "1st 2nd 3rd 4th 11th 13th 21st 112th"
        );
    }

    #[test]
    fn a_long_list_is_cut_short() {
        assert_eq!(first_few(["a", "b"], 2), "a, b");
        assert_eq!(first_few(["a", "b", "c", "d"], 2), "a, b and 2 more");
    }

    #[test]
    fn an_escape_sequence_stays_text() {
        assert_eq!(printable("a\u{1b}[2J\né"), "a\\u{1b}[2J\\né");
    }
}
