//! Helps the tests of this crate.

use ducat_data::{Project, StoredClass};
use ducat_program::Constants;

use crate::expression::{Expression, Program};
use crate::types::OperationId;
use crate::{Explorer, Launch, Purpose, Result, Subject, split_list};

/// The classes of all tests, which one call of javac compiles.
const SOURCES: [(&str, &str); 4] = [
    ("Pair.java", "public class Pair { public void add(int item) {} public void clear() {} }"),
    (
        "Shelf.java",
        "public class Shelf { public void clear(String folder) { Bin.drop(folder + '/' + 1); } }
        class Bin { static void drop(String path) { new java.io.File(path).delete(); } }",
    ),
    (
        "app/Form.java",
        r#"package app;
        import java.util.*;
        public class Form {
            public enum Size { SMALL, LARGE }
            public void text(String value) {
                if (value.equals("/") || value.equals("../x") || value.equals("--")) throw new Error();
            }
            public void count(int value) { if (value == 4711) throw new Error(); }
            public void boxed(Long value) {}
            public int label(long width, String text, String unit) { return unit == null ? text.length() : 0; }
            public void flag(boolean value) {}
            public void size(Size value) {}
            public void list(List<Integer> value) {}
            public void bytes(byte[] value) {}
            public void test(java.util.function.Predicate<String> value) {}
            public void file(java.io.File value) {}
        }"#,
    ),
    (
        "shop/Till.java",
        "package shop;
        public class Till {
            public int total() { return 0; }
            public boolean isOpen() { return true; }
            public double share() { return 0; }
            public Object last() { return null; }
            public byte[] codes() { return null; }
            public Till pay() throws java.io.IOException { return this; }
            public Till fill(java.util.List<String> items) { return this; }
            public int put(int number) { return 0; }
            public int put(Object thing) { return 0; }
            public int put(String text) { return 0; }
            public int tag(long number, String... words) { return 0; }
        }",
    ),
];

/// An explorer whose JVM has no agent, so it can describe classes but run no call. Each of `values` is a type and a
/// list of its values.
pub fn explorer_of(class: &str, values: &[(&str, &str)]) -> Result<Explorer> {
    let compiled = ducat_testing::compile(&SOURCES);
    let stored = |(name, bytes): (&String, &Vec<u8>)| StoredClass {
        name: name.clone(),
        origin: String::new(),
        mismatch: false,
        inlined_from: Vec::new(),
        bytes: bytes.clone(),
    };
    let subject = Subject {
        class: class.into(),
        project: Project { folder: compiled.folder.clone(), ..Project::default() },
        files: compiled.classes.iter().map(stored).collect(),
        test_classes: Vec::new(),
        test_files: Vec::new(),
        constants: Constants::default(),
        sources: Vec::new(),
        values: values.iter().map(|&(class, list)| (class.into(), split_list(list))).collect(),
    };
    let launch = Launch {
        java_home: None,
        class_path: vec![compiled.folder.join("classes")],
        options: Vec::new(),
        agent_option: Box::new(|_| Ok("-XX:TieredStopAtLevel=1".into())),
        is_interrupted: || false,
    };
    Explorer::start(subject, launch, Purpose::Machine)
}

/// A program of made-up calls. In `a b0 c01`, the step `b` uses the result of step 0, and `c` those of steps 0 and 1.
pub fn program(text: &str) -> Program {
    let step = |word: &str| {
        let used = word[1..].bytes().map(|digit| Expression::Result(usize::from(digit - b'0')));
        Expression::Call(OperationId::new(word.as_bytes()[0].into()), used.collect())
    };
    text.split_whitespace().map(step).collect()
}
