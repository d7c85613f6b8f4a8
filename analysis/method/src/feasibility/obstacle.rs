//! Why no input can cover a pair. It is put into words late, since only the source tells which outcome is true.

use crate::alignment::Alignment;
use crate::items::Turn;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Obstacle(pub(super) Vec<Reason>);

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Reason {
    pub words: String,
    /// The turn of a test that the words rule out, with the position of its method in the class file.
    pub ruled_out: Option<(usize, Turn)>,
}

impl Obstacle {
    /// As in "at 17, found is false, so the test is never true".
    pub fn words(&self, alignment: &Alignment) -> String {
        let sentence = |Reason { words, ruled_out }: &Reason| {
            let Some((method, turn)) = *ruled_out else { return words.clone() };
            match alignment.truth(method, turn) {
                Some(truth) => format!("{words}, so the test is never {truth}"),
                None => format!("{words}, so the test never leads to {}", turn.destination()),
            }
        };
        self.0.iter().map(sentence).collect::<Vec<_>>().join("; ")
    }
}

impl From<String> for Obstacle {
    fn from(words: String) -> Self {
        Self(vec![Reason { words, ruled_out: None }])
    }
}
