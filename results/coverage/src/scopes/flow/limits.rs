//! How much work one origin may cause.

/// In a project with more classes, each origin gets less.
const MOST_CLASSES_WITH_FULL_LIMITS: usize = 5000;

#[derive(Clone, Copy)]
pub(super) struct Limits {
    /// An origin that can get to more places is followed through fewer calls.
    pub places: usize,
    /// At so many sinks are its longer ways tried. If there are more, none of its pairs is proved infeasible.
    pub longer_ways: usize,
}

impl Limits {
    pub fn for_classes(count: usize) -> Self {
        if count <= MOST_CLASSES_WITH_FULL_LIMITS {
            Self { places: 50_000, longer_ways: 5000 }
        } else {
            Self { places: 1000, longer_ways: 500 }
        }
    }
}
