//! `ducat suspects`: the ranking as a table.

use std::io::{self, Write};

use ducat_coverage::wording::{Mood, Wording, signature};
use ducat_coverage::{Report, Suspect, Suspects, Tally};
use ducat_text::Align::{Left, Right};
use ducat_text::{Columns, plural, printable};

use super::Layout;

const SHOWN_SUSPECTS: usize = 20;

pub fn write_suspects(
    report: &Report,
    suspects: &Suspects,
    layout: Layout,
    out: &mut impl Write,
) -> io::Result<()> {
    let noun = report.rules().noun;
    let Tally { failed, passed } = suspects.all_tests;
    if suspects.ranking.is_empty() {
        let article = if noun.starts_with(['a', 'e', 'i', 'o', 'u']) { "an" } else { "a" };
        let cause = if failed == 0 {
            "No test failed".into()
        } else {
            format!("No failed test covered {article} {noun}")
        };
        return writeln!(out, "{cause}, so no {noun} is suspect.");
    }
    writeln!(out, "{} failed and {passed} passed.\n", plural(failed as usize, "test"))?;
    let title = noun[..1].to_uppercase() + &noun[1..];
    let mut rows = vec![["Rank", "Score", "Failed", "Passed", &title].map(String::from).to_vec()];
    let (shown, others) = layout.split(&suspects.ranking, SHOWN_SUSPECTS);
    for &Suspect { class, method, requirement, tally, score, rank } in shown {
        let file = class.source.as_deref().map_or(class.name.as_str(), crate::file_name);
        rows.push(vec![
            rank.to_string(),
            format!("{score:.2}"),
            tally.failed.to_string(),
            tally.passed.to_string(),
            requirement.id.to_string(),
            printable(&format!(
                "{}  {file}:{}",
                signature(class, method),
                class.line_of_use(method, requirement)
            )),
        ]);
        let mut second_row = vec![String::new(); 5];
        second_row.push(printable(
            Wording::new(report, class, method).sentence(requirement, Mood::Happens).as_str(),
        ));
        rows.push(second_row);
    }
    for line in Columns::lines(&[Right, Right, Right, Right, Left, Left], &rows) {
        writeln!(out, "{line}")?;
    }
    if !others.is_empty() {
        writeln!(out, "{}. Add --all to see them.", plural(others.len(), &format!("more {noun}")))?;
    }
    Ok(())
}
