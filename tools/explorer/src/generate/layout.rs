//! Breaks long statements and comments into lines.

/// The room for a statement in a line of 120 columns.
const MAX_WIDTH: usize = 112;

const CONTINUATION: &str = "        ";

/// A statement that is too long is broken before its lambda, or else before each link of its chain of calls, or else
/// between the arguments of its last call.
pub fn lines_of(statement: &str) -> Vec<String> {
    if statement.len() <= MAX_WIDTH {
        return vec![statement.into()];
    }
    let places = places_in(statement);
    let find = |is_wanted: &dyn Fn(&str, usize) -> bool| {
        Vec::from_iter(
            places.iter().filter(|&&(at, depth)| is_wanted(&statement[at..], depth)).map(|&(at, _)| at + 1),
        )
    };
    let before_lambda = find(&|rest, depth| depth == 1 && rest.starts_with(", () ->"));
    let links = find(&|rest, depth| depth == 0 && rest.starts_with(")."));
    let arguments = find(&|rest, depth| depth == 1 && rest.starts_with(", "));
    let breaks = if !before_lambda.is_empty() {
        before_lambda
    } else if links.len() > 1 {
        links
    } else {
        as_late_as_possible(&arguments, statement.len())
    };
    let starts = [0].into_iter().chain(breaks.iter().copied());
    let ends = breaks.iter().copied().chain([statement.len()]);
    let line = |(start, end)| match start {
        0 => statement[..end].to_owned(),
        _ => format!("{CONTINUATION}{}", statement[start..end].trim_start()),
    };
    starts.zip(ends).map(line).collect()
}

/// A comment is broken between its words.
pub fn comment_lines(text: &str) -> Vec<String> {
    let mut lines = Vec::<String>::new();
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if line.len() + 1 + word.len() <= MAX_WIDTH => *line += &format!(" {word}"),
            _ => lines.push(word.into()),
        }
    }
    lines
}

/// Those of some places at which a text of this length has to be broken.
fn as_late_as_possible(places: &[usize], length: usize) -> Vec<usize> {
    let mut breaks = Vec::new();
    let mut end_of_room = MAX_WIDTH;
    for (&at, next) in places.iter().zip(places.iter().copied().skip(1).chain([length])) {
        if next > end_of_room {
            breaks.push(at);
            end_of_room = at + MAX_WIDTH - CONTINUATION.len();
        }
    }
    breaks
}

/// The offset of each character outside literals, with the number of brackets that are open after it.
fn places_in(statement: &str) -> Vec<(usize, usize)> {
    let mut places = Vec::new();
    let mut depth = 0_usize;
    let mut letters = statement.char_indices();
    while let Some((at, letter)) = letters.next() {
        match letter {
            '(' | '{' => depth += 1,
            ')' | '}' => depth = depth.saturating_sub(1),
            '"' | '\'' => {
                while let Some((_, inner)) = letters.next()
                    && inner != letter
                {
                    if inner == '\\' {
                        letters.next();
                    }
                }
            }
            _ => {}
        }
        places.push((at, depth));
    }
    places
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_statement_is_broken_outside_its_literals() {
        let text = format!(r#""{}\"). ), () -> ""#, "a".repeat(90));
        for (statement, expected) in [
            ("a.b().c().d();", "a.b().c().d();"),
            ("A a = A.b(T).c(1, 2).d();", "A a = A.b(T)|.c(1, 2)|.d();"),
            ("assertThrows(E.class, () -> a.b(T));", "assertThrows(E.class,|() -> a.b(T));"),
            ("assertEquals(T, a.b(1, 2));", "assertEquals(T,|a.b(1, 2));"),
        ] {
            let with_text =
                |code: &str| code.replace("T)", &format!("{text})")).replace("T,", &format!("{text},"));
            assert_eq!(
                lines_of(&with_text(statement)).join("|").replace(CONTINUATION, ""),
                with_text(expected)
            );
        }
    }
}
