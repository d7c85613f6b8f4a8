//! The page of a state machine, in a website or by itself.

use ducat_coverage::machine::{Machine, State, Transition};
use ducat_text::{plural, printable};
use maud::{Markup, PreEscaped, html};

use super::folder::{FRONT_PAGE, PARTS};
use super::frame::{banner, counts, document, warnings};

const STYLE: &str = concat!(
    include_str!("assets/site.css"),
    include_str!("assets/machine.css"),
    include_str!("../drawing/style.css")
);

/// A real class can have hundreds of states, each with hundreds of lines.
const SHOWN_STATES: usize = 100;
const SHOWN_LINES: usize = 40;
const SHOWN_UNTESTED: usize = 200;

pub(super) fn file(number: usize) -> String {
    format!("states-{number}.html")
}

/// The front page's list of the machines.
pub(super) fn links(machines: &[Machine]) -> Markup {
    html! {
        @if !machines.is_empty() {
            details #machines open {
                summary { "State machines " small { (machines.len()) } }
                ul { @for (number, machine) in machines.iter().enumerate() {
                    li { a href={ (PARTS) "/" (file(number)) } { (printable(&machine.class)) } " " (machine.summary()) }
                } }
            }
        }
    }
}

/// The page of a machine as one file that needs no other.
pub fn page(machine: &Machine) -> String {
    render(machine, html! { span { "state machine" } })
}

pub(super) fn page_in_website(machine: &Machine, website_title: &str) -> String {
    render(
        machine,
        html! { a href={ "../" (FRONT_PAGE) } { (printable(website_title)) } span { "state machine" } },
    )
}

fn render(machine: &Machine, breadcrumbs: Markup) -> String {
    let mut untested = Vec::from_iter(machine.untested());
    untested.sort_by_key(|transition| transition.from == transition.to);
    let mut figures = vec![
        ("states", machine.classified().count()),
        ("transitions", machine.transitions.len()),
        ("concrete states", machine.concrete_states),
    ];
    if machine.recorded && machine.explored {
        figures.push(("untested", untested.len()));
    }
    let body = html! {
        (banner(&machine.class, &breadcrumbs, counts(&figures)))
        main.machine {
            (warnings(&machine.warnings))
            @if let Some(note) = machine.slice_note() { p { (printable(&note)) } }
            div.picture { (PreEscaped(crate::machine::picture(machine).svg_element())) }
            @if !untested.is_empty() {
                h2 { "Transitions that no test takes" }
                div.wide { table {
                    thead { tr { th { "From" } th { "To" } th { "Call" } th { "A shortest way to take it" } } }
                    tbody { @for transition in untested.iter().take(SHOWN_UNTESTED) { (row(machine, transition)) } }
                } }
                (more(machine, untested.len(), SHOWN_UNTESTED))
            }
            @if !machine.cut_off.is_empty() {
                h2 { "Cut off" }
                ul { @for call in &machine.cut_off { li { (printable(&call.method)) " " (call.reason) ": " code { (printable(&call.sequence.join("; "))) } } } }
            }
            h2 { "States" }
            (states(machine))
            (more(machine, machine.states.len(), SHOWN_STATES))
        }
    };
    document(&machine.class, html! { style { (PreEscaped(STYLE)) } }, body)
}

/// Says that a list is cut, if it is.
fn more(machine: &Machine, count: usize, shown: usize) -> Markup {
    let class = printable(&machine.class.replace('$', "."));
    let explore = if machine.explored { " --explore" } else { "" };
    html! { @if count > shown {
        p { "These are the first " (shown) " of " (count) ". " code { "ducat states " (class) (explore) " --all" } " lists the others." }
    } }
}

fn link(machine: &Machine, state: &str) -> Markup {
    let has_section = machine.states.iter().take(SHOWN_STATES).any(|shown| shown.id == state);
    html! { @if has_section { a href={ "#" (state) } { (state) } } @else { (state) } }
}

fn row(machine: &Machine, transition: &Transition) -> Markup {
    html! { tr {
        td { (link(machine, &transition.from)) }
        td { (link(machine, &transition.to)) }
        td { (printable(&machine.signature(transition))) }
        td { code { (printable(&transition.sequence.join("; "))) } }
    } }
}

fn states(machine: &Machine) -> Markup {
    let bundles = machine.bundles();
    let heading =
        |state: &State| html! { (state.id) " " small { (plural(state.concrete_states, "concrete state")) } };
    html! {
        @for (state, behaviours) in machine.states.iter().zip(machine.telling_behaviours()).take(SHOWN_STATES) {
            section id=(state.id) {
                h3 { (heading(state)) }
                @if !state.traits.is_empty() { p { strong { code { (printable(&state.traits.join(", "))) } } } }
                p { code { (printable(&Vec::from_iter(state.field_lines()).join(", "))) } }
                details open[machine.states.len() <= 10] {
                    summary { "Conditions and transitions" }
                    ul { @for line in behaviours.iter().take(SHOWN_LINES) { li { code { (printable(line)) } } } }
                    (more(machine, behaviours.len(), SHOWN_LINES))
                    @let leaving = Vec::from_iter(bundles.iter().filter(|bundle| bundle.from == state.id));
                    ul { @for bundle in leaving.iter().take(SHOWN_LINES) {
                        li { "→ " (link(machine, bundle.to)) " " (printable(&bundle.labels.join(", "))) @if bundle.is_untested { span.tag.missed { "untested" } } }
                    } }
                    (more(machine, leaving.len(), SHOWN_LINES))
                }
            }
        }
    }
}
