//! The words of conditions.

use super::{Machine, of_source};

#[test]
fn conditions_read_as_the_source_has_them() {
    let source = r#"public class Words {
        public enum Mode { SLOW, FAST }
        private static final int LIMIT = 7;
        private final int[] cells = {0, 1};
        private String name;
        public void numbers(long size, double share) { if (size * 2 >= LIMIT || share < 0.5) name = null; }
        public void letters(char letter) { if (letter != '\n' && !Character.isDigit(letter)) name = null; }
        public void bits(int at) { if ((cells[at & 1] & 1) == 0 && at < cells.length - 1) name = null; }
        public void texts(String text) {
            String rest;
            if ((rest = name) == null && text.startsWith("--")) name = rest;
        }
        public void loop() {
            for (int cell : cells) {
                name = null;
            }
        }
        public void choose(Mode mode, int number) {
            switch (mode) {
                case FAST:
                    name = null;
            }
            switch (number) { case 1: case 2: name = null; }
        }
    }"#;
    let machine = Machine::explored(&of_source("Words", source), "Words", &[]);
    let check =
        |method, expected: &[&str]| assert_eq!(Vec::from_iter(machine.conditions_of(method)), expected);
    check("numbers", &["!(share < 0.5)", "!(size * 2 >= LIMIT)", "share < 0.5", "size * 2 >= LIMIT"]);
    check("letters", &["!Character.isDigit(letter)", r"letter != '\n'", r"letter == '\n'"]);
    let [odd, late] = ["(cells[at & 1] & 1) != 0", "!(at < cells.length - 1)"];
    check("bits", &[late, odd, "(cells[at & 1] & 1) == 0", "at < cells.length - 1"]);
    check("texts", &[r#"!text.startsWith("--")"#, "(rest = name) == null", r#"text.startsWith("--")"#]);
    check("loop", &["for (int cell : cells): false", "for (int cell : cells): true"]);
    let default = "switch (number) { case 1: case 2: name = null; }: default";
    check(
        "choose",
        &["number == 1 || number == 2", "switch (mode): case FAST", "switch (mode): default", default],
    );
}
