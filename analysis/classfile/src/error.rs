//! The errors of this crate. Each message continues a sentence about a class or a method.

/// Why a class could not be read or written.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("it does not start like a class file")]
    NotAClass,
    #[error("it is cut short")]
    Truncated,
    #[error("{0}")]
    Malformed(&'static str),
    #[error("constant {index} is not {expected}")]
    WrongConstant { index: u16, expected: &'static str },
    #[error("{problem} at offset {offset}")]
    BadCode { offset: u32, problem: &'static str },
    #[error("it has {what} {value}, which this version of ducat does not know")]
    Unknown { what: &'static str, value: String },
    #[error("it is larger than the limit of {} MiB", crate::MAX_CLASS_BYTES >> 20)]
    ClassTooLarge,
    #[error("its code would pass the JVM's limit of 64 KB")]
    CodeTooLarge,
    #[error("its constant pool would pass the JVM's limit of 65,535 entries")]
    PoolFull,
}

pub type Result<T> = std::result::Result<T, Error>;
