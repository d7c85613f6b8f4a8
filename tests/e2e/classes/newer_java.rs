//! Ways to write a field that Java 8 lacks.

use super::CLASS;
use super::notation::{self, Listed};
use crate::support::{Jdk, Sandbox};

fn check(jdk: &Jdk, source: &str, output: &str) {
    let sandbox = Sandbox::new().on(jdk);
    sandbox.write("src/Main.java", source).compile(&[]);
    let run = sandbox.run_java(&["--classes", "classes", "--scope", "class"], &["-cp", "classes", "Main"]);
    assert_eq!(run.succeeds().stdout, output);
    let report = sandbox.report_with(&CLASS);
    assert_eq!(notation::differences(&sandbox, "", &report, Listed::CoveredPairs), [""; 0]);
}

#[test]
fn a_record_keeps_its_components_and_its_serial_form() {
    let source = r#"
        import java.io.*;
        record Main(int low, int high) implements Serializable {
            Main(int low, int high) {
                this.low = Math.min(low, high); //? [low]
                this.high = Math.max(low, high); //? [high]
            }
            int width() {
                return high - low; //? this.high@high, this.low@low
            }
            public static void main(String[] arguments) throws Exception {
                var bytes = new ByteArrayOutputStream();
                new ObjectOutputStream(bytes).writeObject(new Main(5, 2));
                var read = (Main) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
                int fields = Main.class.getDeclaredFields().length;
                System.out.print(read + " " + read.equals(new Main(2, 5)) + " " + read.width() + " " + fields);
            }
        }"#;
    check(&Jdk::default(), source, "Main[low=2, high=5] true 3 2");
}

#[test]
#[ignore = "needs tests/install-toolchains"]
fn a_write_before_the_call_of_super_is_a_definition() {
    let source = "
        abstract class Base {
            Base() { show(); }
            abstract void show();
        }
        class Main extends Base {
            int early, never;
            Main() {
                early = 4; //? [early]
                super();
                System.out.print(early); //? this.early@early
            }
            void show() {
                System.out.print(early + never); //? this.early@early, this.never@default
            }
            public static void main(String[] arguments) { new Main(); }
        }";
    check(&Jdk::version(25), source, "44");
}
