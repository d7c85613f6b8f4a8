//! Lists what the user has left out of the totals.

use ducat_text::plural;

use super::signature;
use super::table::Table;
use crate::{MethodReport, Report, Status};

pub(super) fn add(table: &mut Table, report: &Report, limit: usize) {
    let mut rows = Vec::new();
    for class in &report.classes {
        if class.methods.iter().all(|method| method.ignored) {
            rows.push(format!("{}: the whole class, {}", class.name, pairs(&class.methods)));
        } else {
            rows.extend(
                class
                    .methods
                    .iter()
                    .filter_map(|it| Some(format!("{}: {}", signature(class, it), parts(it)?))),
            );
        }
    }
    if rows.is_empty() {
        return;
    }
    table.text(String::new());
    table.text("Ignored, and outside the totals".into());
    for row in rows.iter().take(limit) {
        table.text(format!("  {row}"));
    }
    if rows.len() > limit {
        table.text(format!("  and {} more. Add --all to see them.", rows.len() - limit));
    }
}

fn pairs(methods: &[MethodReport]) -> String {
    let pairs = methods.iter().flat_map(|method| &method.pairs);
    plural(pairs.filter(|pair| pair.status == Status::Ignored).count(), "pair")
}

fn parts(method: &MethodReport) -> Option<String> {
    let ignored = method.lines.iter().filter(|(_, line)| line.status == Status::Ignored);
    let lines: Vec<_> = ignored.map(|(&number, _)| number).collect();
    let pairs = || pairs(std::slice::from_ref(method));
    if method.ignored {
        Some(format!("the whole method, {}", pairs()))
    } else if lines.is_empty() {
        method.pairs.iter().any(|pair| pair.status == Status::Ignored).then(pairs)
    } else {
        let stretches = lines.chunk_by(|one, next| one + 1 == *next).map(|stretch| match stretch {
            [first, .., last] => format!("{first}-{last}"),
            _ => stretch[0].to_string(),
        });
        let noun = if lines.len() == 1 { "line" } else { "lines" };
        Some(format!("{}, {noun} {}", pairs(), stretches.collect::<Vec<_>>().join(", ")))
    }
}
