//! What each method of a woven class or an aspect stands for.

use ducat_classfile::ClassName;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AdviceKind {
    Before,
    After,
    AfterReturning,
    AfterThrowing,
    Around,
}

/// What an inter-type declaration's code is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Introduced {
    Method,
    FieldInitialiser,
    /// What follows a constructor's `this(...)` or `super(...)`.
    Constructor,
    /// The arguments of that call.
    ConstructorPrologue,
}

/// What a method stands for. Other methods go by their positions in the class file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role<'a> {
    /// What it would be without AspectJ.
    Plain,
    Advice(AdviceKind),
    /// The test of an `if()` pointcut.
    Condition,
    /// In an aspect, the code of the member `name` that it declares on `target`.
    InterType {
        kind: Introduced,
        target: &'a ClassName,
        name: &'a [u8],
        is_static: bool,
    },
    /// It only starts the around advice on its execution. A constructor still calls `super` or `this`.
    Shell {
        body: usize,
    },
    /// The code of the shell `original`.
    MovedBody {
        original: usize,
    },
    /// One call or field access of `from`, which around advice proceeds to.
    MovedAccess {
        from: usize,
    },
    /// A copy of around advice, which proceeds to the method `body`.
    InlinedAdvice {
        aspect: &'a ClassName,
        body: usize,
    },
    Scaffolding,
}

impl AdviceKind {
    const ALL: [Self; 5] =
        [Self::Before, Self::After, Self::AfterReturning, Self::AfterThrowing, Self::Around];

    /// As the source writes it, as in `after returning`.
    pub fn name(self) -> &'static str {
        ["before", "after", "after returning", "after throwing", "around"][self as usize]
    }

    /// The kind of the code-style advice whose method has this name.
    pub fn of_method(name: &[u8]) -> Option<Self> {
        const WORDS: [&str; 5] = ["before$", "after$", "afterReturning$", "afterThrowing$", "around$"];
        let rest = name.strip_prefix(b"ajc$").filter(|rest| !rest.ends_with(b"proceed"))?;
        Self::ALL.into_iter().find(|&kind| rest.starts_with(WORDS[kind as usize].as_bytes()))
    }

    /// The kind of advice that one of AspectJ's annotations declares, by the end of its descriptor.
    pub(super) fn of_annotation(end: &[u8]) -> Option<Self> {
        const ENDS: [&str; 5] = ["Before;", "After;", "AfterReturning;", "AfterThrowing;", "Around;"];
        Self::ALL.into_iter().find(|&kind| end == ENDS[kind as usize].as_bytes())
    }
}
