//! Splits Java, Kotlin, Scala, Groovy and AspectJ into tokens: enough to colour them, and to tell a variable
//! from the same word in a comment or a string.

use std::ops::Range;

use logos::{Lexer, Logos};

const COMMON_KEYWORDS: &str = "abstract catch class do else enum false final finally for if import null package \
    private protected return super this throw true try var while";
const JAVA_KEYWORDS: &str = "assert break case continue default extends implements instanceof interface native new \
    permits public record sealed static strictfp switch synchronized throws transient volatile yield \
    boolean byte char double float int long short void";
const KOTLIN_KEYWORDS: &str = "as break by companion const constructor continue data fun in init inline interface \
    internal is lateinit object open operator override public sealed suspend typealias val vararg when";
const SCALA_KEYWORDS: &str = "case def extends given implicit lazy match new object override sealed then trait type using val with yield";
const ASPECTJ_KEYWORDS: &str =
    "after around aspect before declare pointcut privileged proceed returning throwing";
const GROOVY_KEYWORDS: &str = "as def in trait";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) enum Language {
    #[default]
    Java,
    Kotlin,
    Scala,
    Groovy,
    AspectJ,
}

#[derive(Logos, Debug, Clone, Copy, PartialEq, Eq)]
#[logos(extras = Language, skip r"[ \t\n]+")]
pub(crate) enum Kind {
    #[token("//", |lexer| skip_to(lexer, "\n", 0))]
    #[token("/*", block_comment)]
    Comment,
    #[token("\"\"\"", |lexer| skip_to(lexer, "\"\"\"", 3))]
    #[token("'''", |lexer| skip_to(lexer, "'''", 3))]
    #[regex(r#""([^"\\\n]|\\[^\n])*""#)]
    #[regex(r"'([^'\\\n]|\\[^\n])*'")]
    Text,
    #[regex(r"[0-9][0-9a-zA-Z_]*(\.[0-9][0-9a-zA-Z_]*)?")]
    Number,
    #[regex(r"[a-zA-Z_$\u{80}-\u{10FFFF}][0-9a-zA-Z_$\u{80}-\u{10FFFF}]*")]
    Name,
    Keyword,
    #[regex(r"@[a-zA-Z_][0-9a-zA-Z_]*")]
    Annotation,
    #[regex(r"([-+*/%&|^=!<>]|<<|>>|>>>|==|!=)=|\+\+|--|->|=>|<-|::|\.\.\.?")]
    Symbol,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Token {
    pub kind: Kind,
    pub span: Range<usize>,
}

impl Language {
    pub fn of_extension(extension: &str) -> Self {
        match extension {
            "kt" | "kts" => Self::Kotlin,
            "scala" | "sc" => Self::Scala,
            "groovy" | "gradle" => Self::Groovy,
            "aj" => Self::AspectJ,
            _ => Self::Java,
        }
    }

    fn keywords(self) -> impl Iterator<Item = &'static str> {
        let own: &[_] = match self {
            Self::Java => &[JAVA_KEYWORDS],
            Self::AspectJ => &[JAVA_KEYWORDS, ASPECTJ_KEYWORDS],
            Self::Kotlin => &[KOTLIN_KEYWORDS],
            Self::Scala => &[SCALA_KEYWORDS],
            Self::Groovy => &[JAVA_KEYWORDS, GROOVY_KEYWORDS],
        };
        own.iter().chain([&COMMON_KEYWORDS]).flat_map(|words| words.split(' '))
    }
}

/// In order, without white space.
pub(super) fn tokens(text: &str, language: Language) -> Vec<Token> {
    let keywords: rustc_hash::FxHashSet<_> = language.keywords().collect();
    let mut tokens = Vec::new();
    let mut lexer = Kind::lexer_with_extras(text, language);
    while let Some(kind) = lexer.next() {
        let mut span = lexer.span();
        match kind {
            Ok(Kind::Name) if keywords.contains(lexer.slice()) => {
                tokens.push(Token { kind: Kind::Keyword, span })
            }
            Ok(Kind::Text) if language != Language::Java => split_template(text, span, &mut tokens),
            Ok(kind) => tokens.push(Token { kind, span }),
            Err(()) => {
                span.end = text.ceil_char_boundary(span.end);
                tokens.push(Token { kind: Kind::Symbol, span });
            }
        }
    }
    tokens
}

/// Takes the text up to `end`, and `kept` bytes of that.
fn skip_to(lexer: &mut Lexer<Kind>, end: &str, kept: usize) {
    let rest = lexer.remainder();
    lexer.bump(rest.find(end).map_or(rest.len(), |at| at + kept));
}

fn block_comment(lexer: &mut Lexer<Kind>) {
    let nests = matches!(lexer.extras, Language::Kotlin | Language::Scala);
    let rest = lexer.remainder().as_bytes();
    let mut depth = 1;
    let mut at = 0;
    while depth > 0 && at < rest.len() {
        (depth, at) = match &rest[at..] {
            [b'*', b'/', ..] => (depth - 1, at + 2),
            [b'/', b'*', ..] if nests => (depth + 1, at + 2),
            _ => (depth, at + 1),
        };
    }
    lexer.bump(at);
}

/// Makes names of those in `$name` and `${...}`.
fn split_template(text: &str, span: Range<usize>, tokens: &mut Vec<Token>) {
    let is_in_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    let mut start = span.start;
    let mut at = span.start;
    let mut in_braces = false;
    while let Some(letter) = text[at..span.end].chars().next() {
        let follows_dollar = text[..at].ends_with('$') && !text[..at].ends_with("\\$");
        if (in_braces || follows_dollar) && is_in_name(letter) {
            let end = text[at..span.end].find(|it| !is_in_name(it)).map_or(span.end, |length| at + length);
            tokens.extend([
                Token { kind: Kind::Text, span: start..at },
                Token { kind: Kind::Name, span: at..end },
            ]);
            start = end;
            at = end;
        } else {
            in_braces = (in_braces && letter != '}') || (follows_dollar && letter == '{');
            at += letter.len_utf8();
        }
    }
    tokens.push(Token { kind: Kind::Text, span: start..span.end });
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(text: &str, language: Language) -> Vec<&str> {
        tokens(text, language)
            .into_iter()
            .filter(|it| it.kind == Kind::Name)
            .map(|it| &text[it.span])
            .collect()
    }

    #[test]
    fn words_in_comments_and_strings_are_no_names() {
        let text = "int größe = a /* b /* c */ + \"d\\\" $e\" + 'f' + \"\"\"\n g \" \"\"\" + h; // i\nj";
        assert_eq!(names(text, Language::Java), ["größe", "a", "h", "j"]);
    }

    #[test]
    fn kotlin_nests_comments_and_has_names_in_strings() {
        let text = r#"/* a /* b */ c */ val d = "e $f \$g ${h.i + j} k""#;
        assert_eq!(names(text, Language::Kotlin), ["d", "f", "h", "i", "j"]);
    }

    #[test]
    fn tokens_of_unfinished_text_stay_in_order_and_in_bounds() {
        for text in ["\"é", "'é\\", "/* é", "\"\"\" ${é", "@é #é", "\"\\"] {
            let spans: Vec<_> = tokens(text, Language::Kotlin).into_iter().map(|token| token.span).collect();
            assert!(spans.iter().all(|span| text.get(span.clone()).is_some()), "{text}");
            assert!(spans.windows(2).all(|pair| pair[0].end <= pair[1].start), "{text}");
        }
    }
}
