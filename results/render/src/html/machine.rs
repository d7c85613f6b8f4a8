//! The page of a state machine, in a site or by itself.

use ducat_coverage::machine::{Machine, State, Transition};
use ducat_text::{plural, printable};
use maud::{Markup, PreEscaped, html};

use super::Navigation;
use super::assets::{MACHINE_STYLE, PLAIN_SCRIPT_FILE};
use super::frame::{Frame, banner, counts, document, warnings};
use super::navigation::Location;

/// A real class can have hundreds of states, each with hundreds of lines.
const SHOWN_STATES: usize = 100;
const SHOWN_LINES: usize = 40;
const SHOWN_UNTESTED: usize = 200;

pub(super) fn file(number: usize) -> String {
    format!("states-{number}.html")
}

/// The front page's list of the machines. `parts` is the path to their pages.
pub(super) fn links(machines: &[Machine], parts: &str) -> Markup {
    html! {
        @if !machines.is_empty() {
            details #machines open {
                summary { "State machines " small { (machines.len()) } }
                ul { @for (number, machine) in machines.iter().enumerate() {
                    li {
                        a href={ (parts) (file(number)) } { (printable(&machine.class)) } " " (machine.summary()) "."
                        @if !is_compared(machine) { " Untested transitions were not looked for." }
                    }
                } }
            }
        }
    }
}

/// The page of a machine as one file that needs no other.
pub fn page(machine: &Machine) -> String {
    let body = html! {
        (banner(&machine.class, &html! { span { "state machine" } }, None, &figures(machine)))
        main { (content(machine)) }
    };
    document(&machine.class, html! { style { (PreEscaped(MACHINE_STYLE)) } }, body)
}

pub(super) fn page_in_site(machine: &Machine, navigation: &Navigation) -> String {
    let front_page = navigation.link_to_front_page(navigation.opening, Location::Parts);
    let frame = Frame {
        title: &machine.class,
        navigation,
        scope: None,
        location: Location::Parts,
        breadcrumbs: html! { a href=(front_page) { (printable(navigation.title)) } span { "state machine" } },
        figures: figures(machine),
        scripts: &[PLAIN_SCRIPT_FILE],
    };
    frame.around(html! { div #place data-class=(printable(&machine.class)) { (content(machine)) } })
}

/// Whether the calls of tests were compared with those that the explorer found.
fn is_compared(machine: &Machine) -> bool {
    machine.recorded && machine.explored
}

fn figures(machine: &Machine) -> Markup {
    let mut figures = vec![
        ("states", machine.classified().count()),
        ("transitions", machine.transitions.len()),
        ("concrete states", machine.concrete_states),
    ];
    if is_compared(machine) {
        figures.push(("untested", machine.untested().count()));
    }
    counts(&figures)
}

/// Says whether untested transitions were looked for, and if not, how to.
fn on_untested(machine: &Machine) -> Markup {
    let class = name_in_command(machine);
    let untested = machine.untested().count();
    html! {
        @if !machine.recorded {
            "Untested transitions were not looked for, since no run has recorded the calls of tests. "
            code { "ducat run --states " (class) } " does."
        } @else if !machine.explored {
            "Untested transitions were not looked for: these are only the ones that tests take. "
            code { "ducat states " (class) " --explore" } " looks for the others."
        } @else if untested == 0 {
            "Untested transitions were looked for, and the explorer found none."
        } @else {
            "Untested transitions were looked for. The explorer found " (untested) ", and the picture has them dashed."
        }
    }
}

fn name_in_command(machine: &Machine) -> String {
    printable(&machine.class.replace('$', "."))
}

fn content(machine: &Machine) -> Markup {
    let mut untested = Vec::from_iter(machine.untested());
    untested.sort_by_key(|transition| transition.from == transition.to);
    html! {
        div.machine {
            p #untested .notice { (on_untested(machine)) }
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
    }
}

/// Says that a list is cut, if it is.
fn more(machine: &Machine, count: usize, shown: usize) -> Markup {
    let class = name_in_command(machine);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_says_whether_untested_transitions_were_looked_for() {
        for (recorded, explored, expected) in [
            (
                false,
                true,
                "not looked for, since no run has recorded the calls of tests. <code>ducat run --states a.B.C<",
            ),
            (
                true,
                false,
                "not looked for: these are only the ones that tests take. <code>ducat states a.B.C --explore<",
            ),
            (true, true, "were looked for, and the explorer found none."),
        ] {
            let machine = Machine { class: "a.B$C".into(), recorded, explored, ..Machine::default() };
            assert!(page(&machine).contains(expected), "{expected}");
            assert_eq!(
                links(&[machine], "").into_string().contains("not looked for"),
                !(recorded && explored)
            );
        }
    }
}
