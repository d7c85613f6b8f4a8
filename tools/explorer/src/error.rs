//! Why an exploration fails.

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot {action}: {source}")]
    Io { action: String, source: std::io::Error },
    /// The class, the user's values or the JDK will not do. The text says what to change.
    #[error("{0}")]
    Unusable(String),
    #[error(
        "the calls on one state of {class} take more than {seconds} s, or fail when they are repeated. Raise --seconds."
    )]
    TooSlow { class: String, seconds: u64 },
    #[error("interrupted")]
    Interrupted,
    #[error(transparent)]
    Data(#[from] ducat_collector::Error),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// For `map_err`. `action` completes "cannot ...".
    pub(crate) fn io(action: impl Into<String>) -> impl FnOnce(std::io::Error) -> Self {
        move |source| Self::Io { action: action.into(), source }
    }
}
