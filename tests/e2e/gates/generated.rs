//! Generated sources, where no build has described its folders.

use crate::support::{Run, Sandbox, files_under};

fn class(package: &str, name: &str) -> String {
    format!("package {package};\npublic class {name} {{ public static void main(String[] a) {{ }} }}")
}

#[test]
fn classes_of_generated_sources_are_left_out_and_counted() {
    let sandbox = Sandbox::new();
    sandbox.write("src/main/java/build/generated/Written.java", class("build.generated", "Written"));
    sandbox.write("target/generated-sources/annotations/shop/Mapper.java", class("shop", "Mapper"));
    sandbox.write("target/generated-sources/delombok/shop/Expanded.java", class("shop", "Expanded"));
    let mut javac = sandbox.javac();
    javac.args(["-g", "-d", "target/classes"]).args(files_under(&sandbox.folder, "java")).run().succeeds();
    sandbox.write("src/main/lombok/shop/Expanded.java", class("shop", "Expanded"));
    let run = sandbox.run_java(&[], &["-cp", "target/classes", "build.generated.Written"]);
    run.succeeds().says("1 generated class is left out");

    // As after `mvn clean`.
    std::fs::remove_dir_all(sandbox.path("target")).unwrap();
    let report = sandbox.report();
    assert_eq!(
        (report.class_names(), report.generated),
        (vec!["build.generated.Written", "shop.Expanded"], 1)
    );
    for format in ["text", "markdown"] {
        sandbox.ducat(&["report", "--format", format]).succeeds().prints("1 generated class is left out");
    }
    sandbox.ducat(&["report", "Mapper"]).exits(2).says("Add --include-generated");
    let whole = sandbox.report_with(&["--include-generated"]);
    assert_eq!((whole.classes.len(), whole.generated), (3, 0));
}
