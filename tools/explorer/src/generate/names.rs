//! Names for the methods and variables of tests.

use ducat_classfile::innermost_name;
use ducat_coverage::Rounds;
use ducat_method::alignment::TestKind;
use ducat_method::values::Maker;

use super::request::Target;
use crate::java::LAMBDA_PARAMETERS;

/// The words that a class's name could turn into, and that no variable may have.
const RESERVED: &str = "abstract assert boolean break byte case catch char class const continue default do double \
    else enum extends false final finally float for goto if implements import instanceof int interface long native \
    new null package private protected public return short static strictfp super switch synchronized this throw \
    throws transient true try void volatile while expected thrown java javax org com";

/// Each comparison, with its words if it holds and if it does not. The longer operators come first.
const COMPARISONS: [(&str, &str, &str); 12] = [
    (" instanceof ", "Is", "IsNot"),
    (" !is ", "IsNot", "Is"),
    (" is ", "Is", "IsNot"),
    (" === ", "Is", "IsNot"),
    (" !== ", "IsNot", "Is"),
    (" == ", "Is", "IsNot"),
    (" != ", "IsNot", "Is"),
    (" <= ", "IsAtMost", "IsAbove"),
    (" >= ", "IsAtLeast", "IsBelow"),
    (" < ", "IsBelow", "IsAtLeast"),
    (" > ", "IsAbove", "IsAtMost"),
    (".equals(", "Is", "IsNot"),
];

const NEGATIONS: [(&str, &str); 8] = [
    ("Is", "IsNot"),
    ("Has", "HasNo"),
    ("Can", "Cannot"),
    ("Contains", "DoesNotContain"),
    ("StartsWith", "DoesNotStartWith"),
    ("EndsWith", "DoesNotEndWith"),
    ("Matches", "DoesNotMatch"),
    ("Exists", "DoesNotExist"),
];

/// Words for what has no letters.
const SPELLED: [(&str, &str); 25] = [
    ("0", "Zero"),
    ("1", "One"),
    ("2", "Two"),
    ("-1", "MinusOne"),
    ("\"\"", "Empty"),
    (" ", "Space"),
    ("\\n", "Newline"),
    ("\\r", "Return"),
    ("\\t", "Tab"),
    ("\\\\", "Backslash"),
    ("\\'", "Apostrophe"),
    ("\"", "Quote"),
    ("-", "Dash"),
    ("--", "TwoDashes"),
    ("+", "Plus"),
    (".", "Dot"),
    (",", "Comma"),
    (":", "Colon"),
    (";", "Semicolon"),
    ("=", "Equals"),
    ("/", "Slash"),
    ("[", "OpenBracket"),
    ("]", "CloseBracket"),
    ("{", "OpenBrace"),
    ("}", "CloseBrace"),
];

/// How many names of an operand go into a test's name.
const NAMES_OF_OPERAND: usize = 2;

/// Only the letters and digits of a text, with a capital to start each word.
pub fn camel_case(text: &str) -> String {
    let words = text.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.map(|word| word[..1].to_uppercase() + &word[1..]).collect()
}

/// A method's name as a part of a test's name. A lambda goes by the method that it is in.
pub fn method_word(method: &str) -> String {
    match method.strip_prefix("lambda$") {
        Some(rest) => camel_case(rest.split('$').next().unwrap_or(rest)),
        None if method == "<init>" => "Constructor".into(),
        None => camel_case(method),
    }
}

/// What sets the test of a pair apart, as in `WhenCountIsZero` or `WithRateZero`. Where the source has no telling
/// names, it is the pair's method, as in `InSkipValue`.
pub fn circumstance_of(target: Target) -> String {
    let Target { class, method, pair } = target;
    match pair.rounds {
        Some(Rounds::Skipped) => return "WhenLoopIsSkipped".into(),
        Some(Rounds::Second | Rounds::Repeated { .. }) => return "WhenLoopRepeats".into(),
        Some(Rounds::Later) | None => {}
    }
    let test = pair.turn.and_then(|turn| Some((class.alignment().test(method.index, turn)?, turn)));
    let (preposition, words) = match test {
        Some((test, turn)) if let Some(text) = test.text() => {
            ("When", condition_words(text, test.holds(turn)))
        }
        Some((test, turn)) if test.kind == TestKind::Loop => {
            ("When", if test.holds(turn) { "LoopGoesOn" } else { "LoopEnds" }.into())
        }
        _ if is_only_for_a_call(target) => return String::new(),
        _ => ("With", value_words(target)),
    };
    if words.is_empty() {
        format!("In{}", method_word(&method.name))
    } else {
        format!("{preposition}{words}")
    }
}

/// Whether no test calls a pair's method, and nothing is special about the pair.
pub fn is_only_for_a_call(Target { class, method, pair }: Target) -> bool {
    !method.has_run
        && pair.turn.is_none()
        && pair.rounds.is_none()
        && class.site_of(pair.definition).is_none()
}

/// The value of a pair, as in `RateZero` or `CountFromPush`.
fn value_words(Target { class, method, pair }: Target) -> String {
    let variable = &class.definitions[pair.definition].variable;
    let words = if variable.ends_with(')') { String::new() } else { operand_words(variable) };
    let Some(site) = class.site_of(pair.definition) else { return words };
    match &site.maker {
        _ if site.is_default => format!("Default{words}"),
        Some(Maker::Constant(text)) => words + &operand_words(text),
        Some(Maker::Expression(text)) if !text.contains('(') => operand_words(text),
        _ if site.method == Some(method.index) && site.class_id == class.id => words,
        _ => format!(
            "{}From{}",
            if words.is_empty() { "Value" } else { &words },
            method_word(&site.method_name)
        ),
    }
}

/// As in `CountIsNotZero`, for `count == 0` that does not hold.
fn condition_words(condition: &str, holds: bool) -> String {
    let condition = condition.trim();
    if let Some(negated) = condition.strip_prefix('!') {
        return condition_words(negated, !holds);
    }
    for (operator, if_true, if_false) in COMPARISONS {
        if let Some((left, right)) = condition.split_once(operator) {
            let [left, right] = [left, right].map(operand_words);
            let verb = if holds { if_true } else { if_false };
            return match (left.is_empty(), right.is_empty()) {
                (false, false) => left + verb + &right,
                (true, false) => verb["Is".len()..].to_owned() + &right,
                (_, true) => String::new(),
            };
        }
    }
    let words = operand_words(condition);
    if holds || words.is_empty() {
        return words;
    }
    let negated = NEGATIONS.iter().find_map(|(verb, negation)| {
        let is_word = |&at: &usize| !words[at + verb.len()..].starts_with(char::is_lowercase);
        let at = words.match_indices(verb).map(|(at, _)| at).find(is_word)?;
        Some(format!("{}{negation}{}", &words[..at], &words[at + verb.len()..]))
    });
    negated.unwrap_or_else(|| format!("Not{words}"))
}

/// The last names of an expression, without the arguments of its calls: `ItemsSize` of `this.items.size()`.
fn operand_words(operand: &str) -> String {
    let operand = operand.trim().trim_start_matches('(').trim_end_matches(')');
    let is_quoted = operand.len() > 2 && operand.starts_with(['\'', '"']) && operand.ends_with(['\'', '"']);
    let literal = if is_quoted { &operand[1..operand.len() - 1] } else { operand };
    if let Some((_, word)) = SPELLED.iter().find(|(text, _)| *text == literal) {
        return (*word).into();
    }
    let mut depth = 0;
    let outside_brackets: String = operand
        .chars()
        .filter(|letter| {
            depth += i32::from("([".contains(*letter)) - i32::from(")]".contains(*letter));
            depth <= 0
        })
        .collect();
    let names = outside_brackets.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
    let mut names: Vec<_> = names.filter(|name| !["", "this", "the", "new"].contains(name)).collect();
    // A variable of one letter means nothing outside its method.
    names.retain(|name| is_quoted || name.len() > 1 || !name.starts_with(char::is_alphabetic));
    // The class before a constant or a static method says little.
    if names.len() > 1 && names[0].starts_with(char::is_uppercase) && names[0].contains(char::is_lowercase) {
        names.remove(0);
    }
    let word = |name: &&str| match name.strip_prefix("get") {
        Some(property) if property.starts_with(char::is_uppercase) => property.into(),
        _ if name.contains(char::is_lowercase) => camel_case(name),
        _ => camel_case(&name.to_lowercase()),
    };
    names[names.len().saturating_sub(NAMES_OF_OPERAND)..].iter().map(word).collect()
}

/// `url` of `URL`, and `urlParser` of `URLParser`.
pub fn with_small_start(word: &str) -> String {
    let capitals = word.bytes().take_while(u8::is_ascii_uppercase).count();
    let last_starts_a_word = capitals > 1 && capitals < word.len();
    let (start, rest) = word.split_at(if last_starts_a_word { capitals - 1 } else { capitals });
    start.to_lowercase() + rest
}

/// A class's name without an end that says nothing of what it is, as in `PetRepositoryImpl` or `PetControllerV2`.
fn words_of_class(class: &str) -> String {
    let words = camel_case(innermost_name(class));
    let versioned = words.trim_end_matches(|letter: char| letter.is_ascii_digit()).strip_suffix('V');
    let stem = words.strip_suffix("Impl").or(versioned.filter(|stem| stem.len() + 1 < words.len()));
    stem.filter(|stem| !stem.is_empty()).unwrap_or(&words).into()
}

/// A mock stands for a collaborator, which goes by its whole name.
pub fn mock_name(class: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let short = variable_name(class, |_| false);
    let has_more_words = short.len() < words_of_class(class).len();
    variable_name(class, |name| is_taken(name) || has_more_words && name == short)
}

/// A name for a variable of a class: the last word of the class's name, with a number if that is taken.
pub fn variable_name(class: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let words = words_of_class(class);
    let starts_word = |pair: &[u8]| pair[0].is_ascii_uppercase() && pair[1].is_ascii_lowercase();
    let last_word = &words[words.as_bytes().windows(2).rposition(starts_word).unwrap_or(0)..];
    let mut stem = with_small_start(last_word);
    if !stem.starts_with(|first: char| first.is_ascii_lowercase()) {
        stem = "value".into();
    }
    let is_reserved = |name: &str| RESERVED.split(' ').chain(LAMBDA_PARAMETERS).any(|word| word == name);
    // Two services are better told apart by their whole names than by numbers.
    let whole = with_small_start(&words);
    if is_taken(&stem)
        && whole.starts_with(|first: char| first.is_ascii_lowercase())
        && !class.starts_with("java.")
    {
        stem = whole;
    }
    let mut name = stem.clone();
    let mut number = 1;
    while is_reserved(&name) || is_taken(&name) {
        number += 1;
        name = format!("{stem}{number}");
    }
    name
}

/// A name for the helper that calls a Kotlin function. It must hide no static import, and none of `Object`'s methods.
pub fn wrapper_name(function: &str, is_taken: impl Fn(&str) -> bool) -> String {
    const HIDDEN: [&str; 12] = [
        "assert", "fail", "mock", "when", "verify", "any", "nullable", "setField", "equals", "hashCode",
        "toString", "wait",
    ];
    let word = method_word(function);
    let plain = with_small_start(&word);
    let is_unfit = function.starts_with(char::is_uppercase)
        || RESERVED.split(' ').any(|reserved| reserved == plain)
        || HIDDEN.iter().any(|start| plain.starts_with(start));
    let stem = if is_unfit { format!("call{word}") } else { plain };
    let numbered = (2..).map(|number| format!("{stem}{number}"));
    [stem.clone()].into_iter().chain(numbered).find(|name| !is_taken(name)).expect("the numbers never end")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_condition_reads_as_words() {
        for (condition, holds, expected) in [
            ("count == 0", false, "CountIsNotZero"),
            ("door == Door.OPEN", true, "DoorIsOpen"),
            ("this.items.size() < MAX_SIZE", false, "ItemsSizeIsAtLeastMaxSize"),
            ("!name.isEmpty()", true, "NameIsNotEmpty"),
            ("option.hasArg(first, 2)", false, "OptionHasNoArg"),
            ("buffer[at] != '/'", false, "BufferIsSlash"),
            (r#"token.equals("--")"#, true, "TokenIsTwoDashes"),
            ("owner.getName() != null", false, "OwnerNameIsNull"),
            ("at > -1", true, "AtIsAboveMinusOne"),
            ("p == PEEKED_NULL", false, "NotPeekedNull"),
            ("i < n", true, ""),
        ] {
            assert_eq!(condition_words(condition, holds), expected);
        }
    }

    #[test]
    fn a_variable_is_named_for_the_last_word_of_its_class() {
        for (class, expected) in [
            ("java.util.ArrayDeque", "deque"),
            ("java.util.ArrayList", "list2"),
            ("java.util.Map$Entry", "entry"),
            ("java.net.URL", "url"),
            ("a.HTTPClient", "client"),
            ("java.lang.Class", "class2"),
            ("a.X", "x2"),
            ("a.PetRepositoryImpl", "repository"),
            ("a.PetControllerV2", "controller"),
            ("a.B$1", "value"),
            ("int[]", "int2"),
        ] {
            assert_eq!(variable_name(class, |name| name == "list"), expected);
        }
    }
}
