//! Reads and makes values, and writes them back as Java.

use crate::Explorer;
use crate::expression::Expression;
use crate::java::JavaWriter;
use crate::testing::explorer_of;

fn write(explorer: &Explorer, value: &Expression) -> String {
    JavaWriter::for_people(explorer.types()).expression(value)
}

/// The user's text as Java, or why it is refused.
fn read(explorer: &mut Explorer, class: &str, text: &str) -> Result<String, String> {
    let class = explorer.find_class(class).unwrap().unwrap();
    explorer.parse_given(text, class).unwrap().map(|value| write(explorer, &value))
}

/// The usual samples for the one parameter of a method.
fn samples_for(explorer: &mut Explorer, method: &str) -> String {
    let description = explorer.describe(explorer.class).unwrap();
    let id = *description.operations.iter().find(|&&id| explorer.types()[id].name == method).unwrap();
    let parameter = explorer.types()[id].parameters()[0].clone();
    let samples = explorer.samples(&parameter).unwrap();
    Vec::from_iter(samples.usual().iter().map(|sample| write(explorer, sample))).join(" | ")
}

#[test]
fn a_user_may_write_a_value_in_short() {
    let mut explorer = explorer_of("app.Form", &[]).unwrap();
    for (class, text, expected) in [
        ("String", "a b", r#""a b""#),
        ("String", r#""x,\ty""#, r#""x,\ty""#),
        ("String", "null", "null"),
        ("Object", "word", r#""word""#),
        ("char", "q", "'q'"),
        ("char", "','", "','"),
        ("long", "-3", "-3L"),
        ("Long", "MAX_VALUE", "Long.MAX_VALUE"),
        ("float", "0.1", "0.1f"),
        ("short", "(short) 0x10", "(short) 16"),
        ("double", "Double.NaN", "Double.NaN"),
        ("Size", "LARGE", "Form.Size.LARGE"),
        ("app.Form.Size", "Size.SMALL", "Form.Size.SMALL"),
        ("byte[]", "{1, -1}", "new byte[] {1, -1}"),
        ("int[][]", "{new int[] {1}, null}", "new int[][] {new int[] {1}, null}"),
        ("Class", "Map.Entry.class", "Map.Entry.class"),
        ("List", "java.util.Arrays.asList(1, 2)", "Arrays.asList(1, 2)"),
        ("List", "new ArrayList<>(5)", "new ArrayList(5)"),
        ("Duration", "Duration.ZERO.plusDays(1)", "Duration.ZERO.plusDays(1L)"),
    ] {
        assert_eq!(read(&mut explorer, class, text).as_deref(), Ok(expected), "{class}={text}");
    }
}

#[test]
fn a_wrong_value_is_refused_with_its_cause() {
    let mut explorer = explorer_of("app.Form", &[]).unwrap();
    let deep = format!("{}1{}", "Optional.of(".repeat(40), ")".repeat(40));
    for (class, text, cause) in [
        ("int", "two", "ducat knows no value two"),
        ("int", "null", "it is null"),
        ("int", "1 2", "`2` follows its end"),
        ("int", "1 + 2", "cannot read it from `+ 2` on"),
        ("int", "(int) \"1\"", "its cast does not fit"),
        ("byte", "300", "its type is int"),
        ("long", "99999999999999999999", "is out of range"),
        ("byte[]", "{300}", "an element does not fit its array"),
        ("List", "new Nowhere()", "there is no class Nowhere"),
        ("List", "new ArrayList(", "it ends too soon"),
        ("List", "new ArrayList(1, 2)", "java.util.ArrayList has no constructor that a test can call"),
        ("Object", &deep, "nested more than 32 deep"),
    ] {
        let problem = read(&mut explorer, class, text).unwrap_err();
        assert!(problem.contains(cause), "{class}={text}: {problem}");
    }
}

#[test]
fn values_for_an_unknown_type_end_the_exploration() {
    let error = explorer_of("app.Form", &[("Nowhere", "1")]).err().unwrap();
    assert!(
        error.to_string().starts_with("the values are for Nowhere, but there is no such type"),
        "{error}"
    );
}

#[test]
fn samples_are_small_values_and_compared_constants_but_no_paths() {
    let mut explorer = explorer_of("app.Form", &[]).unwrap();
    let lists = "new ArrayList(Arrays.asList(1)) | new ArrayList(Arrays.asList(1, 2, 0)) | new ArrayList()";
    for (method, expected) in [
        ("count", "1 | 2 | 0 | -1 | 4711"),
        ("boxed", "1L | 2L | 0L | -1L | 4711L"),
        ("flag", "true | false"),
        ("text", r#""a" | "b" | "" | "--""#),
        ("size", "Form.Size.SMALL | Form.Size.LARGE"),
        ("list", lists),
        ("bytes", "new byte[] {1} | new byte[] {1, 2, 0} | new byte[] {}"),
        ("test", "x -> true | x -> false"),
        ("file", ""),
    ] {
        assert_eq!(samples_for(&mut explorer, method), expected, "{method}");
    }
}

#[test]
fn the_users_values_replace_the_samples_of_a_type_and_of_its_box() {
    let mut explorer = explorer_of("app.Form", &[("long", "7,8,7")]).unwrap();
    assert_eq!(samples_for(&mut explorer, "boxed"), "7L | 8L");
}

#[test]
fn a_class_whose_neighbour_uses_files_gets_no_empty_name_and_no_path_of_a_test() {
    let path = Expression::Text("/home".into());
    for (class, uses_files) in [("Shelf", true), ("Pair", false)] {
        let explorer = explorer_of(class, &[]).unwrap();
        assert_eq!([explorer.is_harmless(""), explorer.is_safe_to_repeat(&path)], [!uses_files; 2]);
        assert!(["/a", "~", r"C:\a", "a/../..", "file:/a"].iter().all(|text| !explorer.is_harmless(text)));
    }
}
