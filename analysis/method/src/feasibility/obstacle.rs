//! Why no input can cover a pair. It is put into words late, since only the source tells which outcome is true.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::alignment::{Alignment, TestKind};
use crate::items::Turn;

/// Many pairs share one.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Obstacle(pub(super) Arc<[Reason]>);

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Reason {
    pub words: String,
    /// The turn of a decision that the words rule out, with the position of its method in the class file.
    pub ruled_out: Option<(usize, Turn)>,
}

impl Obstacle {
    /// As in "at line 17, `found` is false, so the condition is never true".
    pub fn words(&self, alignment: &Alignment) -> String {
        let sentence = |Reason { words, ruled_out }: &Reason| {
            let Some((method, turn)) = *ruled_out else { return words.clone() };
            let consequence = match alignment.test(method, turn) {
                Some(test) if test.kind != TestKind::Loop => {
                    format!("the condition is never {}", test.holds(turn))
                }
                Some(test) if test.holds(turn) => "the loop never goes on".into(),
                Some(_) => "the loop never ends there".into(),
                None => format!("it never goes on to {}", turn.destination()),
            };
            format!("{words}, so {consequence}")
        };
        self.0.iter().map(sentence).collect::<Vec<_>>().join("; ")
    }

    /// For a pair whose use is in another class, where the source of this one is not at hand.
    pub fn in_class(&self, name: &str) -> Self {
        format!("in {name} {}", self.words(&Alignment::default())).into()
    }
}

impl From<String> for Obstacle {
    fn from(words: String) -> Self {
        Self([Reason { words, ruled_out: None }].into())
    }
}
