//! The *facets* of a class: the few things about a concrete state that a reader would describe it by.
//!
//! A facet is a field, what an observer such as `isEmpty()` gives, or whether a method throws. Each has only a few
//! values, and none of them gives any text away.

use std::collections::BTreeMap;

use ducat_classfile::innermost_name;
use indexmap::IndexSet;

use super::space::{Expansion, Outcome, StateSpace};
use crate::executor::StepResult;
use crate::types::{OperationId, Types};

/// A value in a few words, which follow the name of its facet.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Outline {
    /// As in `> 0` or `!= null`.
    coarse: String,
    /// As in `= 2` or `is a Circle`.
    fine: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grain {
    Coarse,
    Fine,
}

pub struct Facet {
    /// As in `count` or `isEmpty()`.
    pub name: String,
    pub grain: Grain,
    /// Its different values, in words.
    values: IndexSet<String>,
    /// For each expanded concrete state, the position of its value.
    pub positions: Vec<usize>,
}

impl Outline {
    fn of(coarse: &str, fine: String) -> Self {
        Self { coarse: coarse.into(), fine }
    }

    fn exactly(words: String) -> Self {
        Self { coarse: words.clone(), fine: words }
    }

    /// `summary` is as in `[1, 2]`, `<ArrayList of 50>` or `OPEN`, and `class` as in `<ArrayList>`.
    pub fn of_field(summary: &str, class: &str) -> Self {
        let class = innermost_name(class.trim_matches(['<', '>']));
        if summary.starts_with(['[', '{']) {
            let size = if summary.len() == 2 { 0 } else { summary.matches(", ").count() + 1 };
            return Self::of_size(size);
        }
        let size = summary.strip_prefix('<').and_then(|rest| rest.strip_suffix('>')?.rsplit_once(" of "));
        match size.and_then(|(_, size)| size.parse().ok()) {
            Some(size) => Self::of_size(size),
            None => Self::of_value(summary, class),
        }
    }

    pub fn of_result(step: &StepResult, types: &Types) -> Self {
        let Some(id) = step.class else { return Self::of_value("null", "") };
        let class = types.simple_name(id);
        if step.threw {
            return Self::exactly("throws".into());
        }
        let literal = step.value.as_deref().unwrap_or("<>");
        // An enum constant comes with its class, and a `long` with its letter.
        match literal.strip_prefix(types.name(id)) {
            Some(constant) => Self::of_value(constant.trim_start_matches('.'), class),
            None => Self::of_value(literal.trim_end_matches('L'), class),
        }
    }

    fn of_size(size: usize) -> Self {
        match size {
            0 => Self::exactly("is empty".into()),
            1 => Self::of("is not empty", "has 1 element".into()),
            _ => Self::of("is not empty", "has several elements".into()),
        }
    }

    fn of_value(text: &str, class: &str) -> Self {
        let is_constant = text.starts_with(char::is_uppercase)
            && text.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
            && !["File", "URI", "Pattern", "UUID", "UnixPath", "WindowsPath"].contains(&class);
        let is_number = ["Short", "Integer", "Long", "Float", "Double"].contains(&class);
        match text.parse::<f64>() {
            _ if text == "null" || class == "Boolean" || is_constant => Self::exactly(format!("= {text}")),
            Ok(number) if is_number && number > 0.0 => Self::of("> 0", format!("= {text}")),
            Ok(number) if is_number && number < 0.0 => Self::of("< 0", format!("= {text}")),
            Ok(_) if is_number => Self::exactly("= 0".into()),
            _ if text == r#""""# => Self::of("!= null", "is empty".into()),
            _ if class == "String" => Self::of("!= null", "is not empty".into()),
            _ => Self::of("!= null", format!("instanceof {class}")),
        }
    }
}

impl Facet {
    /// The facets that tell some concrete states apart: first the fields, and then the methods.
    pub fn all(space: &StateSpace, types: &Types) -> Vec<Self> {
        let expansions: Vec<_> = space.expanded().map(|(_, expansion)| expansion).collect();
        let mut outlines = BTreeMap::<_, Vec<Option<Outline>>>::new();
        for (position, expansion) in expansions.iter().enumerate() {
            let fields = expansion.fields.iter().map(|field| (field.name.clone(), field.outline.clone()));
            for (name, outline) in fields.chain(outlines_of_methods(expansion, space, types)) {
                let key = (name.ends_with(')'), name);
                outlines.entry(key).or_insert_with(|| vec![None; expansions.len()])[position] = Some(outline);
            }
        }
        let mut facets = Vec::new();
        for ((_, name), outlines) in outlines {
            let [coarse, fine] = [Grain::Coarse, Grain::Fine].map(|grain| Self::of(&name, grain, &outlines));
            let is_finer = fine.values.len() > coarse.values.len();
            facets.extend((coarse.values.len() > 1).then_some(coarse));
            facets.extend(is_finer.then_some(fine));
        }
        facets
    }

    fn of(name: &str, grain: Grain, outlines: &[Option<Outline>]) -> Self {
        let mut values = IndexSet::new();
        let mut positions = Vec::new();
        for outline in outlines {
            let words = match (outline, grain) {
                (Some(outline), Grain::Coarse) => &outline.coarse,
                (Some(outline), Grain::Fine) => &outline.fine,
                (None, _) => "is unknown",
            };
            positions.push(values.insert_full(format!("{name} {words}")).0);
        }
        Self { name: name.into(), grain, values, positions }
    }

    /// Its value in the expanded concrete state at this position, as in `count > 0`.
    pub fn words(&self, state: usize) -> String {
        self.values[self.positions[state]].clone()
    }
}

/// What each observer gives. Of any other method, whether it throws whatever its arguments are.
fn outlines_of_methods(
    expansion: &Expansion,
    space: &StateSpace,
    types: &Types,
) -> BTreeMap<String, Outline> {
    let name_of = |id: OperationId| format!("{}()", types[id].name);
    let mut can_return = BTreeMap::<_, bool>::new();
    for edge in &expansion.edges {
        let returns = matches!(edge.outcome, Outcome::Ends { thrown: None, .. });
        *can_return.entry(name_of(space.calls.operation_of(edge.call))).or_default() |= returns;
    }
    let outline = |returns| Outline::exactly(if returns { "works" } else { "throws" }.into());
    let mut outlines: BTreeMap<_, _> =
        can_return.into_iter().map(|(name, returns)| (name, outline(returns))).collect();
    outlines.extend(expansion.answers.iter().map(|(id, outline)| (name_of(*id), outline.clone())));
    outlines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outline_has_few_values_and_no_text() {
        for (summary, class, coarse, fine) in [
            ("null", "null", "= null", "= null"),
            ("OPEN", "<Safe$Door>", "= OPEN", "= OPEN"),
            ("-3", "<Integer>", "< 0", "= -3"),
            ("[]", "<ArrayList>", "is empty", "is empty"),
            ("{1=2, 3=4}", "<HashMap>", "is not empty", "has several elements"),
            ("<int[] of 50>", "<int[]>", "is not empty", "has several elements"),
            (r#""Secret""#, "<String>", "!= null", "is not empty"),
            ("Secret", "<File>", "!= null", "instanceof File"),
            ("'s'", "<Character>", "!= null", "instanceof Character"),
            ("115", "<Byte>", "!= null", "instanceof Byte"),
        ] {
            assert_eq!(Outline::of_field(summary, class), Outline::of(coarse, fine.into()), "{summary}");
        }
    }
}
