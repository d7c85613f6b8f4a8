//! A class with too many writers of one field, or too many pairs, is reported as not measured.

use super::CLASS;
use crate::support::Sandbox;

/// Each field has `writers` methods that set it and `readers` that return it. `run` calls the last of each.
fn class(name: &str, fields: usize, writers: usize, readers: usize) -> String {
    let mut members = Vec::new();
    for field in 0..fields {
        members.push(format!("private int f{field};"));
        members.extend((1..=writers).map(|n| format!("public void set{field}_{n}() {{ f{field} = {n}; }}")));
        members.extend((1..=readers).map(|n| format!("public int get{field}_{n}() {{ return f{field}; }}")));
    }
    members.push(format!("public int run() {{ set0_{writers}(); return get0_{readers}(); }}"));
    format!("class {name} {{\n{}\n}}", members.join("\n"))
}

#[test]
fn a_class_past_a_limit_says_so_and_costs_the_others_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("src/Full.java", class("Full", 1, 250, 1));
    sandbox.write("src/Writers.java", class("Writers", 1, 251, 1));
    sandbox.write("src/Pairs.java", class("Pairs", 2, 225, 225));
    let print =
        r#"System.out.print(new Full().run() + " " + new Writers().run() + " " + new Pairs().run());"#;
    sandbox.write(
        "src/Main.java",
        format!("class Main {{ public static void main(String[] a) {{ {print} }} }}"),
    );
    sandbox.compile(&[]);
    let run = sandbox.run_java(&["--classes", "classes", "--scope", "class"], &["-cp", "classes", "Main"]);
    assert_eq!(run.succeeds().stdout, "250 251 225");

    let report = sandbox.report_with(&CLASS);
    let pairs = &report.method("Full", "get0_1").pairs;
    let covered = pairs.iter().filter(|pair| pair.is_covered()).map(|pair| pair.def.method.as_deref());
    assert_eq!((pairs.len(), covered.collect()), (251, vec![Some("set0_250")]));
    assert_eq!(report.total("all-uses"), (1, 251));
    for (class, limit) in [("Writers", "250"), ("Pairs", "100000 pairs")] {
        for method in &report.class(class).methods {
            assert!(!method.measured && method.reason.as_ref().unwrap().contains(limit), "{method:?}");
        }
    }
    sandbox.ducat(&["report", "--scope", "class"]).succeeds().prints("100000 pairs");
    assert!(sandbox.report().methods().all(|(_, method)| method.measured));
}
