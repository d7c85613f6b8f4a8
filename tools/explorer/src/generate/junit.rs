//! The versions of JUnit that tests can be written for.

use crate::{Error, Explorer, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Junit {
    Four,
    /// From 4.13 on, which has `assertThrows`.
    FourWithLambdas,
    Five,
}

impl Junit {
    pub fn number(self) -> u8 {
        match self {
            Self::Four | Self::FourWithLambdas => 4,
            Self::Five => 5,
        }
    }

    pub(super) fn test_annotation(self) -> &'static str {
        match self {
            Self::Four | Self::FourWithLambdas => "org.junit.Test",
            Self::Five => "org.junit.jupiter.api.Test",
        }
    }

    pub(super) fn assertions_class(self) -> &'static str {
        match self {
            Self::Four | Self::FourWithLambdas => "org.junit.Assert",
            Self::Five => "org.junit.jupiter.api.Assertions",
        }
    }

    pub(super) fn is_on_class_path(self, explorer: &mut Explorer) -> Result<bool> {
        Ok(explorer.describe_named(self.test_annotation())?.problem.is_none())
    }

    fn latest_four(explorer: &mut Explorer) -> Result<Self> {
        let has_lambdas = explorer.describe_named("org.junit.function.ThrowingRunnable")?.problem.is_none();
        Ok(if has_lambdas { Self::FourWithLambdas } else { Self::Four })
    }

    /// Unless the user has asked for one, it is version 5, or 4 if the project has only that.
    pub(super) fn choose(explorer: &mut Explorer, asked: Option<Self>) -> Result<Self> {
        match asked {
            Some(Self::Four) if !Self::Four.is_on_class_path(explorer)? => Err(Error::Unusable(
                "JUnit 4 is not on the class path. Add it to the build, or name its jar with --class-path."
                    .into(),
            )),
            Some(Self::Four) => Self::latest_four(explorer),
            Some(junit) => Ok(junit),
            None if !Self::Five.is_on_class_path(explorer)? && Self::Four.is_on_class_path(explorer)? => {
                Self::latest_four(explorer)
            }
            None => Ok(Self::Five),
        }
    }
}
