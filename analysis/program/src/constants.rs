//! Tells the text that is written in classes from text that a test has only at run time, such as a password.
//! Only the first kind may be stored or shown. Bytes count as text, and numbers do not.

use std::iter::Peekable;
use std::str::Chars;

use ducat_classfile::opcode::{AASTORE, ANEWARRAY, BASTORE, CASTORE, INVOKESTATIC, NEWARRAY};
use ducat_classfile::{Attribute, ClassFile, Code, Constant, Instruction, display};
use rustc_hash::{FxHashMap, FxHashSet};

use ducat_data::{ObservedCall, WITHHELD};

const BYTE_CAST: &str = "(byte) ";

/// A `BigInteger` or a `BigDecimal` with more digits than a `long` may be a key.
const MAX_DIGITS: usize = 19;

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
    /// A class that cannot be read has none.
    pub fn add_class(&mut self, bytes: &[u8]) {
        let Ok(class) = ClassFile::parse(bytes) else { return };
        let mut numbers = FxHashSet::default();
        let mut callees = FxHashSet::default();
        for (index, constant) in class.pool.iter() {
            match constant {
                Constant::String(text) => self.add_string(&class, text),
                Constant::Integer(number) => _ = numbers.insert(number),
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
                (NEWARRAY | ANEWARRAY, _) => _ = self.texts.insert(std::mem::take(&mut elements)),
                (BASTORE | CASTORE | AASTORE, Some(number)) => elements.push(letter_of(number)),
                // It may box the number.
                (INVOKESTATIC, _) => continue,
                _ => {}
            }
            pushed = instruction.small_int();
        }
        self.texts.insert(elements);
    }

    /// Bytes are given as the letters from U+0000 to U+00FF. The zeros that fill a buffer do not count.
    pub fn has_text(&self, text: &str) -> bool {
        let filled = text.trim_end_matches('\0');
        let decoded = || {
            let bytes = filled.chars().map(|letter| u8::try_from(letter).ok());
            String::from_utf8(bytes.collect::<Option<_>>()?).ok()
        };
        filled.is_empty()
            || self.texts.contains(text)
            || self.texts.contains(filled)
            || decoded().is_some_and(|decoded| self.texts.contains(&decoded))
    }

    pub fn has_letter(&self, letter: char) -> bool {
        self.numbers.contains_key(&(letter as i32))
    }

    /// Nearly every letter is a constant somewhere, and calls that take one each would spell a secret out.
    /// So only the classes that call the method count.
    fn is_passed_to(&self, method: &str, number: i32) -> bool {
        self.numbers.get(&number).into_iter().flatten().any(|&class| self.callees[class].contains(method))
    }

    /// Replaces each argument that may not be stored by [`WITHHELD`].
    pub fn withhold_others(&self, call: &mut ObservedCall) {
        for argument in &mut call.arguments {
            if self.allows(argument, &call.method) != Some(true) {
                *argument = WITHHELD.into();
            }
        }
    }

    /// `argument` is as `DucatLiterals.java` writes it. `None` if it is not.
    fn allows(&self, argument: &str, method: &str) -> Option<bool> {
        if let Some(number) = argument.strip_prefix(BYTE_CAST) {
            return Some(self.is_passed_to(method, number.parse().ok()?));
        }
        if let Some(quoted) = argument.strip_prefix('\'') {
            let letter = unquoted(&mut quoted.chars().peekable(), '\'')?.chars().next()?;
            return Some(self.is_passed_to(method, letter as i32));
        }
        let mut rest = argument.chars().peekable();
        // What precedes the next literal, and the characters or bytes of the array that is open.
        let mut before = String::new();
        let mut elements = String::new();
        while let Some(letter) = rest.next() {
            match letter {
                '"' => {
                    let text = unquoted(&mut rest, '"')?;
                    let is_number =
                        before.ends_with("math.BigInteger(") || before.ends_with("math.BigDecimal(");
                    let is_small_number = is_number && text.matches(char::is_numeric).count() <= MAX_DIGITS;
                    if !is_small_number && !self.has_text(&text) {
                        return Some(false);
                    }
                    before.clear();
                }
                '\'' => elements += &unquoted(&mut rest, '\'')?,
                '{' | '}' if !self.has_text(&elements) => return Some(false),
                '{' | '}' => elements.clear(),
                _ => before.push(letter),
            }
            if before.ends_with(BYTE_CAST) {
                let digits =
                    std::iter::from_fn(|| rest.next_if(|&next| next == '-' || next.is_ascii_digit()));
                elements.push(letter_of(String::from_iter(digits).parse().ok()?));
                before.clear();
            }
        }
        Some(true)
    }
}

/// A negative number is a byte.
fn letter_of(number: i32) -> char {
    let code = if number < 0 { number & 0xFF } else { number };
    char::from_u32(code as u32).unwrap_or(char::REPLACEMENT_CHARACTER)
}

/// Reads up to and past the closing quote.
fn unquoted(rest: &mut Peekable<Chars>, quote: char) -> Option<String> {
    let mut units = Vec::new();
    loop {
        units.push(match rest.next()? {
            letter if letter == quote => return Some(String::from_utf16_lossy(&units)),
            '\\' => match rest.next()? {
                'n' => b'\n'.into(),
                'r' => b'\r'.into(),
                't' => b'\t'.into(),
                'u' => u16::from_str_radix(&String::from_iter(rest.take(4)), 16).ok()?,
                other => other as u16,
            },
            letter => letter as u16,
        });
    }
}
