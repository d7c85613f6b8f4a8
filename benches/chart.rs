//! Draws how much longer each entry takes than its plain run.

use std::fmt::Write;

use crate::race::Result;

const RIVALS: [(&str, &str); 2] = [("JaCoCo", "#9aa3ad"), ("ducat", "#1f6fb2")];
const WIDTH: f64 = 720.0;
const ZERO: f64 = 190.0;
const LONGEST_BAR: f64 = 400.0;
const ROW: f64 = 34.0;
const TOP: f64 = 44.0;

pub fn svg(title: &str, results: &[Result]) -> String {
    let added = |result: &Result, rival| Some(result.best(rival)? / result.best("plain")? - 1.0);
    let rows: Vec<_> = results
        .iter()
        .filter_map(|result| Some((&result.name, [added(result, RIVALS[0].0)?, added(result, RIVALS[1].0)?])))
        .collect();
    let scale = LONGEST_BAR / rows.iter().flat_map(|row| row.1).fold(0.01, f64::max);
    let height = TOP + ROW * rows.len() as f64 + 4.0;
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{WIDTH}' height='{height}' font-family='sans-serif' \
         font-size='12' fill='#222'>\n<rect width='100%' height='100%' fill='white'/>\n\
         <text x='12' y='24' font-size='14' font-weight='bold'>{title}</text>\n"
    );
    for (row, (name, shares)) in rows.iter().enumerate() {
        let top = TOP + ROW * row as f64;
        writeln!(svg, "<text x='12' y='{}' font-size='13'>{name}</text>", top + 17.0).unwrap();
        for (bar, (share, (rival, colour))) in shares.iter().zip(RIVALS).enumerate() {
            let y = top + 14.0 * bar as f64;
            let end = ZERO + share * scale;
            let x = end.min(ZERO);
            let width = (end - ZERO).abs().max(1.0);
            let label = end.max(ZERO) + 6.0;
            writeln!(svg, "<rect x='{x:.0}' y='{y}' width='{width:.0}' height='12' fill='{colour}'/>")
                .unwrap();
            writeln!(svg, "<text x='{label:.0}' y='{}'>{rival} {:+.0}%</text>", y + 10.0, share * 100.0)
                .unwrap();
        }
    }
    svg + "</svg>\n"
}
