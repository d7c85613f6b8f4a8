use ducat_method::Class;
use ducat_method::members::Outline;
use ducat_method::members::outline::Target;
use ducat_program::units::{MemberId, Program, Unit, Writer};

use super::*;

/// Classes without aspects, all in one source file.
struct Classes<'c> {
    program: Program<'c>,
    files: Vec<&'c [u8]>,
    source: &'c str,
}

impl Codebase for Classes<'_> {
    fn program(&self) -> &Program<'_> {
        &self.program
    }

    fn class(&self, class: usize) -> Option<Class<'_>> {
        Some(crate::aligned(self.files[class], self.source))
    }

    fn source_path(&self, _: usize) -> Option<&str> {
        Some("Cart.java")
    }

    fn original_read(&self, read: MemberId) -> MemberId {
        read
    }

    fn original_writer(&self, writer: Writer) -> Writer {
        writer
    }
}

/// A pair by the line of its definition (`None` for a default value) and the line of its use.
type Lines = (Option<u16>, u16);

/// Compiles `source`, and tells each pair as "calls: approach; steps [overwritten at]". Each predicted pair must have a
/// call sequence, whether it is expected or not.
#[track_caller]
fn check(source: &str, expected: &[(Lines, &str)]) {
    let compiled = ducat_testing::compile(&[("Cart.java", source)]);
    let files: Vec<_> = compiled.classes.values().map(Vec::as_slice).collect();
    let outline = |file| Outline::of(&Class::parse(file).unwrap(), &|_| None, &|_| None);
    let outlines: Vec<_> = files.iter().copied().map(outline).collect();
    let classes = Classes { program: Program::new(&outlines, vec![""; outlines.len()]), files, source };
    let program = &classes.program;

    let mut pairs = Vec::new();
    for link in program.nests().into_iter().flat_map(|nest| Unit::of(program, nest).links()) {
        pairs.push((link.writer, link.read, Some(link.level)));
    }
    for (class, outline) in outlines.iter().enumerate() {
        for argument in &outline.arguments {
            let id = |index| MemberId { class, index };
            pairs.push((Writer::Write(id(argument.write)), id(argument.read), None));
        }
    }

    let mut finder = SequenceFinder::new(&classes);
    let mut found = Vec::new();
    for (writer, read_id, level) in pairs {
        let read = &outlines[read_id.class].reads[read_id.index];
        let variable = &name_of(program, read_id.class, &read.target);
        let written_variable = match writer {
            Writer::Write(id) => name_of(program, id.class, &outlines[id.class].writes[id.index].target),
            Writer::Default(_) | Writer::Framework(_) => variable.clone(),
        };
        let definition = definition_of(program, writer, &written_variable);
        let lines = (definition.at.map(|at| at.line), read.at.line);
        let reader = MemberId { class: read_id.class, index: read.method };
        let path =
            finder.path_to_use(&ClassPair { definition, reader, variable, read: read.at, level }).unwrap();
        let calls = path.calls.as_ref().unwrap_or_else(|| panic!("{lines:?} has no calls"));
        let sentences: Vec<_> = path.approach.iter().chain(&path.steps).map(|step| &*step.sentence).collect();
        found.push((lines, format!("{calls}: {} {:?}", sentences.join("; "), path.overwritten_at)));
    }
    for (lines, text) in expected {
        let told = found.iter().find(|(at, _)| at == lines).map(|(_, text)| text.trim_end_matches(" []"));
        assert_eq!(told, Some(*text), "{lines:?}");
    }
}

fn name_of(program: &Program, class: usize, target: &Target) -> String {
    match target {
        Target::Local(name) => name.clone(),
        Target::Field(..) => variable_name(program, class, target).unwrap(),
    }
}

fn definition_of<'v>(program: &Program, writer: Writer, variable: &'v str) -> ClassDefinition<'v> {
    match writer {
        Writer::Default(field) | Writer::Framework(field) => ClassDefinition {
            kind: ClassDefinitionKind::DefaultValue,
            id: program.field(field).default_value,
            class: field.class,
            method: None,
            method_line: 0,
            variable,
            at: None,
        },
        Writer::Write(id) => {
            let write = &program.classes[id.class].writes[id.index];
            let kind = match write.target {
                Target::Local(_) => ClassDefinitionKind::Argument,
                Target::Field(..) => ClassDefinitionKind::FieldWrite,
            };
            let method = Some(write.method);
            ClassDefinition {
                kind,
                id: write.ids[0],
                class: id.class,
                method,
                method_line: 0,
                variable,
                at: write.at,
            }
        }
    }
}

#[test]
fn two_calls_on_one_object_cover_a_pair_of_its_field() {
    check(
        "public class Cart {
            private int total;
            private static int made;
            public void clear() { reset(); }
            private void reset() { total = 0; }
            public void add(int price) { total = price; }
            public int total() { return total; }
            public int compare(Cart other) { return other.total; }
            public static int made() { return made; }
            public Cart() { made = 1; }
            public class Tag { public int price() { return total; } }
        }",
        &[
            (
                (Some(5), 7),
                "new Cart(); clear() through reset(); total(), with no add() between: \
                 call clear(); call reset() at 4; set this.total at 5; call total()",
            ),
            (
                (None, 7),
                "new Cart(); total(), with no clear() or add() between: \
                 call new Cart(); leave this.total at its default value; call total()",
            ),
            (
                (Some(6), 8),
                "new Cart(); add(); compare() with that Cart as other, with no clear() between: \
                 call add(); set this.total at 6; call compare()",
            ),
            (
                (Some(6), 11),
                "new Cart(); add(); Tag.price() on an inner object of that Cart, with no clear() between: \
                 call Cart.add(); set this.total at 6; call price()",
            ),
            (
                (None, 9),
                "Cart.made(), with no new Cart() before it: leave Cart.made at its default value; call made()",
            ),
            ((Some(10), 9), "new Cart(); Cart.made(): call new Cart(); set Cart.made at 10; call made()"),
        ],
    );
}

#[test]
fn a_path_crosses_a_call_by_a_way_on_which_the_callee_does_not_write() {
    check(
        "public class Cart {
            private int total;
            public int checkout(int depth) {
                total = 1;
                discount(depth);
                return total;
            }
            private void discount(int depth) {
                if (depth == 0)
                    total = 2;
                else if (depth > 1)
                    discount(depth - 1);
            }
            public void lend(boolean refused) {
                total = 3;
                if (refused)
                    throw new IllegalStateException();
                total = 4;
            }
            public int total() { return total; }
        }",
        &[
            (
                (Some(4), 6),
                "new Cart(); checkout(): call checkout(); set this.total at 4; call discount() at 5; \
                 make `depth == 0` false at 9; make `depth > 1` false at 11",
            ),
            (
                (Some(10), 6),
                "new Cart(); checkout() through discount(): \
                 call checkout(); call discount() at 5; make `depth == 0` true at 9; set this.total at 10",
            ),
            (
                (Some(15), 20),
                "new Cart(); lend(), which throws; total(), with no checkout() between: call lend(); \
                 set this.total at 15; make `refused` true at 16; throw IllegalStateException at 17; call total() [18]",
            ),
        ],
    );
}

#[test]
fn an_argument_is_followed_into_the_callee() {
    check(
        "public class Cart {
            public int checkout(boolean member) {
                int rate = 1;
                if (member)
                    rate = 2;
                return scaled(rate);
            }
            private int scaled(int factor) { return 10 * factor; }
        }",
        &[(
            (Some(3), 8),
            "new Cart(); checkout() through scaled(): \
             call checkout(); set rate at 3; make `member` false at 4; pass it to scaled() at 6 [5]",
        )],
    );
}

#[test]
fn the_test_makes_an_object_of_a_class_that_has_both_methods() {
    check(
        "abstract class Container {
            protected String label;
            public String label() { return label; }
        }
        class Cart extends Container {
            public void fill(int count) { label = \"some\"; }
            public void fill() { label = \"all\"; }
        }",
        &[(
            (Some(6), 3),
            "new Cart(); fill(int); label(), with no other fill() between: \
             call Cart.fill(int); set this.label at 6; call label()",
        )],
    );
}
