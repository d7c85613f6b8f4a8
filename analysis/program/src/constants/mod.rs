//! Tells the text that is written in classes from text that a test has only at run time, such as a password.
//! Only the first kind may be stored or shown. Bytes count as text, and numbers do not.

mod literals;

use ducat_classfile::opcode::{AASTORE, ANEWARRAY, BASTORE, CASTORE, INVOKESTATIC, NEWARRAY};
use ducat_classfile::{Attribute, ClassFile, Code, Constant, Instruction, display};
use ducat_data::{ObservedCall, WITHHELD};
use rustc_hash::{FxHashMap, FxHashSet};

use literals::{Literal, letter_of, literals_in};

/// A `BigInteger` or a `BigDecimal` with more digits than a `long` may be a key.
const MAX_DIGITS: usize = 19;

/// The text and the numbers that some classes have in their code and annotations.
#[derive(Default)]
pub struct Constants {
    /// Strings, and the initialisers of arrays of characters or bytes.
    texts: FxHashSet<String>,
    /// For each number, the classes that have it, as indexes into `callees`.
    numbers: FxHashMap<i32, Vec<usize>>,
    /// For each class, the names of the methods that it calls.
    callees: Vec<FxHashSet<String>>,
}

impl Constants {
    /// Adds the constants of a class file. One that cannot be read has none.
    pub fn add_class(&mut self, bytes: &[u8]) {
        let Ok(class) = ClassFile::parse(bytes) else { return };
        let mut numbers = FxHashSet::default();
        let mut callees = FxHashSet::default();
        for (index, constant) in class.pool.iter() {
            match constant {
                Constant::String(text) => self.add_string(&class, text),
                Constant::Integer(number) => {
                    numbers.insert(number);
                }
                Constant::Method { .. } | Constant::InterfaceMethod { .. } => {
                    callees.extend(class.pool.member(index).map(|callee| display(callee.name).into_owned()));
                }
                _ => {}
            }
        }
        let members = class.fields.iter().chain(&class.methods);
        for attribute in members.flat_map(|member| &member.attributes).chain(&class.attributes) {
            self.add_annotations(&class, attribute);
        }
        for code in class.methods.iter().filter_map(|method| Code::of(&class, method).ok()?) {
            numbers.extend(code.instructions.iter().filter_map(Instruction::small_int));
            self.add_array_initialisers(&code);
        }
        for number in numbers {
            self.numbers.entry(number).or_default().push(self.callees.len());
        }
        self.callees.push(callees);
    }

    fn add_string(&mut self, class: &ClassFile, index: u16) {
        self.texts.extend(class.pool.utf8(index).map(|text| display(text).into_owned()));
    }

    /// A string in an annotation is `s` and an index (JVMS 4.7.16.1). A chance match is still text of the class.
    fn add_annotations(&mut self, class: &ClassFile, attribute: &Attribute) {
        if attribute.name.starts_with(b"RuntimeVisible") {
            for value in attribute.data.windows(3).filter(|value| value[0] == b's') {
                self.add_string(class, u16::from_be_bytes([value[1], value[2]]));
            }
        }
    }

    fn add_array_initialisers(&mut self, code: &Code) {
        let mut elements = String::new();
        let mut pushed = None;
        for instruction in &code.instructions {
            match (instruction.opcode, pushed) {
                (NEWARRAY | ANEWARRAY, _) => {
                    self.texts.insert(std::mem::take(&mut elements));
                }
                (BASTORE | CASTORE | AASTORE, Some(number)) => elements.push(letter_of(number)),
                // It may box the number.
                (INVOKESTATIC, _) => continue,
                _ => {}
            }
            pushed = instruction.small_int();
        }
        self.texts.insert(elements);
    }

    /// Whether a text is a constant. Bytes are given as the letters from U+0000 to U+00FF, and may be a constant's UTF-8.
    /// The zeros that fill a buffer do not count.
    pub fn has_text(&self, text: &str) -> bool {
        let filled = text.trim_end_matches('\0');
        filled.is_empty()
            || self.texts.contains(text)
            || self.texts.contains(filled)
            || decoded_as_utf8(filled).is_some_and(|decoded| self.texts.contains(&decoded))
    }

    pub fn has_letter(&self, letter: char) -> bool {
        self.numbers.contains_key(&(letter as i32))
    }

    /// Whether a class that calls a method of this name has a character or byte as a constant.
    ///
    /// Nearly every letter is a constant somewhere, and calls that take one each would spell a secret out.
    fn is_passed_to(&self, method: &str, number: i32) -> bool {
        self.numbers.get(&number).into_iter().flatten().any(|&class| self.callees[class].contains(method))
    }

    /// Replaces each argument that may not be stored by [`WITHHELD`].
    pub fn withhold_others(&self, call: &mut ObservedCall) {
        for argument in &mut call.arguments {
            let is_allowed = literals_in(argument)
                .is_some_and(|literals| literals.iter().all(|literal| self.allows(literal, &call.method)));
            if !is_allowed {
                *argument = WITHHELD.into();
            }
        }
    }

    fn allows(&self, literal: &Literal, method: &str) -> bool {
        match literal {
            Literal::Letter(number) => self.is_passed_to(method, *number),
            Literal::Text(text) => self.has_text(text),
            Literal::BigNumber(text) => {
                text.matches(char::is_numeric).count() <= MAX_DIGITS || self.has_text(text)
            }
        }
    }
}

/// Takes letters for bytes, and those for UTF-8.
fn decoded_as_utf8(letters: &str) -> Option<String> {
    let bytes: Option<Vec<u8>> = letters.chars().map(|letter| u8::try_from(letter).ok()).collect();
    String::from_utf8(bytes?).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str = r#"
        class Typist {
            @Deprecated(since = "annotated")
            void work(StringBuilder out) { out.append('y').append("tab\té"); }
        }
        class Other {
            byte[] bytes = {1, -2};
            Character[] letters = {'a', 'b'};
            char z() { return 'z'; }
        }"#;

    #[track_caller]
    fn check(allowed: &[&str], withheld: &[&str]) {
        let mut constants = Constants::default();
        for bytes in ducat_testing::compile(&[("Typist.java", SOURCE)]).classes.values() {
            constants.add_class(bytes);
        }
        let mut call = ObservedCall {
            class: "java.lang.StringBuilder".into(),
            before: None,
            method: "append".into(),
            descriptor: String::new(),
            arguments: allowed.iter().chain(withheld).map(|&argument| argument.into()).collect(),
            thrown: None,
            after: None,
        };
        constants.withhold_others(&mut call);
        assert_eq!(call.arguments, [allowed, &vec![WITHHELD; withheld.len()]].concat());
    }

    #[test]
    fn a_string_must_be_in_the_code_or_an_annotation() {
        check(
            &[r#""tab\t\u00e9""#, r#""annotated""#, r#""""#, "null", "42", "this"],
            &[r#""tab""#, r#"new String[] {"annotated", "secret"}"#, r#""annotated"#],
        );
    }

    #[test]
    fn an_array_must_be_an_initialiser_or_spell_a_string() {
        check(
            &[
                "new byte[] {(byte) 1, (byte) -2}",
                r"new char[] {'a', 'b', '\u0000'}",
                "new byte[] {(byte) 116, (byte) 97, (byte) 98, (byte) 9, (byte) -61, (byte) -87}",
            ],
            &["new char[] {'b', 'a'}", "new byte[][] {new byte[] {(byte) 1}}"],
        );
    }

    #[test]
    fn one_letter_must_be_in_a_class_that_calls_the_method() {
        check(&["'y'", "(byte) 121"], &["'z'", "(byte) 122"]);
    }

    #[test]
    fn a_number_must_be_too_short_for_a_key() {
        check(
            &[r#"new java.math.BigDecimal("2.5")"#, r#"new java.math.BigInteger("1234567890123456789")"#],
            &[r#"new java.math.BigInteger("12345678901234567890")"#],
        );
    }
}
