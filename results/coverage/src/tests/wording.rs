//! Sentences name nothing that only the compiler wrote.

use ducat_data::Scope;
use ducat_testing::compile_with;

use super::{data_in, report_of, sentences};

#[test]
fn an_accessor_and_a_concatenation_go_by_the_source() {
    let source = "package shop;
    public class Cart {
        private static String label(boolean gift, int count) {
            String label = gift ? \"gift \" + count : \"plain\";
            return label;
        }
        static class Tag {
            int width(boolean gift, int count) {
                return (gift ? label(true, count) : label(false, 0)).length() + label(gift, 1).indexOf('a');
            }
        }
    }";
    let data = data_in(compile_with(&["-g", "--release", "8"], &[("shop/Cart.java", source)]));
    let report = report_of(&data, Scope::Flow);
    let all = sentences(&report, |_| true).join("\n");
    assert!(all.contains("(line 4 in Cart.label())") || all.contains("at line 4 in Cart.label()"), "{all}");
    assert!(!all.contains("toString"), "{all}");
    let names = report.classes.iter().flat_map(|class| &class.definitions).map(|read| &read.variable);
    let names = Vec::from_iter(names);
    assert!(names.iter().any(|name| *name == "label()"), "{names:?}");
    assert!(!names.iter().any(|name| name.contains("access$")), "{names:?}");
}
