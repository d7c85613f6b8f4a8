//! Generic signatures (JVMS 4.7.9.1). A descriptor reads as one too.

/// Bounds recursion on damaged input.
const MAX_NESTING: u32 = 32;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Type<'a> {
    /// Also `void`.
    Primitive,
    Variable(&'a [u8]),
    Array(Box<Type<'a>>),
    /// A nested class has only its own arguments.
    Class {
        name: Vec<u8>,
        arguments: Vec<(Variance, Type<'a>)>,
    },
}

/// `?` is `? extends Object`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Variance {
    Exact,
    Extends,
    Super,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Variable<'a> {
    pub name: &'a [u8],
    pub bounds: Vec<Type<'a>>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ClassSignature<'a> {
    pub variables: Vec<Variable<'a>>,
    pub supertypes: Vec<Type<'a>>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct MethodSignature<'a> {
    pub variables: Vec<Variable<'a>>,
    pub parameters: Vec<Type<'a>>,
    pub result: Type<'a>,
    pub thrown: Vec<Type<'a>>,
}

struct Parser<'a>(&'a [u8]);

impl<'a> ClassSignature<'a> {
    pub fn parse(text: &'a [u8]) -> Option<Self> {
        let mut parser = Parser(text);
        let variables = parser.variables()?;
        Some(Self { variables, supertypes: parser.list(|it| it.0.is_empty(), |it| it.one_type(0))? })
    }
}

impl<'a> MethodSignature<'a> {
    pub fn parse(text: &'a [u8]) -> Option<Self> {
        let mut parser = Parser(text);
        let variables = parser.variables().filter(|_| parser.take(b'('))?;
        let parameters = parser.list(|it| it.take(b')'), |it| it.one_type(0))?;
        let result = parser.one_type(0)?;
        let thrown = parser.list(|it| !it.take(b'^'), |it| it.one_type(0))?;
        Some(Self { variables, parameters, result, thrown })
    }
}

impl Type<'_> {
    pub fn object() -> Self {
        Self::Class { name: b"java/lang/Object".into(), arguments: Vec::new() }
    }
}

impl<'a> Parser<'a> {
    fn take(&mut self, wanted: u8) -> bool {
        self.0.strip_prefix(&[wanted]).map(|rest| self.0 = rest).is_some()
    }

    fn name(&mut self) -> Option<&'a [u8]> {
        self.0
            .split_off(..self.0.iter().position(|byte| b":;<.".contains(byte)).filter(|&length| length > 0)?)
    }

    fn list<T>(
        &mut self,
        ends: impl Fn(&mut Self) -> bool,
        item: impl Fn(&mut Self) -> Option<T>,
    ) -> Option<Vec<T>> {
        std::iter::from_fn(|| (!ends(self)).then(|| item(self))).collect()
    }

    /// Empty if there are no brackets.
    fn in_brackets<T>(&mut self, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        if self.take(b'<') { self.list(|it| it.take(b'>'), item) } else { Some(Vec::new()) }
    }

    fn variables(&mut self) -> Option<Vec<Variable<'a>>> {
        self.in_brackets(|parser| {
            let name = parser.name()?;
            // One with only interfaces for bounds has an empty first bound.
            parser.0 = parser.0.strip_prefix(b":").filter(|it| it.starts_with(b":")).unwrap_or(parser.0);
            Some(Variable { name, bounds: parser.list(|it| !it.take(b':'), |it| it.one_type(0))? })
        })
    }

    fn one_type(&mut self, depth: u32) -> Option<Type<'a>> {
        match self.0.split_off_first().filter(|_| depth < MAX_NESTING)? {
            b'[' => Some(Type::Array(Box::new(self.one_type(depth + 1)?))),
            b'T' => self.name().filter(|_| self.take(b';')).map(Type::Variable),
            b'L' => {
                let mut name = self.name()?.to_vec();
                loop {
                    let arguments = self.in_brackets(|it| it.argument(depth + 1))?;
                    if !self.take(b'.') {
                        return self.take(b';').then_some(Type::Class { name, arguments });
                    }
                    name.extend([b"$", self.name()?].concat());
                }
            }
            letter => b"BCDFIJSZV".contains(letter).then_some(Type::Primitive),
        }
    }

    fn argument(&mut self, depth: u32) -> Option<(Variance, Type<'a>)> {
        let variance = match () {
            _ if self.take(b'*') => return Some((Variance::Extends, Type::object())),
            _ if self.take(b'+') => Variance::Extends,
            _ if self.take(b'-') => Variance::Super,
            _ => Variance::Exact,
        };
        Some((variance, self.one_type(depth)?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn class<'a>(name: &str, arguments: Vec<(Variance, Type<'a>)>) -> Type<'a> {
        Type::Class { name: name.into(), arguments }
    }

    #[test]
    fn a_method_has_bounds_wildcards_nested_classes_and_exceptions() {
        let found = MethodSignature::parse(b"<T::La<-TT;>;>([TT;ILb<TT;>.c<*>;)V^TT;").unwrap();
        let t = || Type::Variable(b"T");
        assert_eq!(
            found.variables,
            [Variable { name: b"T", bounds: vec![class("a", vec![(Variance::Super, t())])] }]
        );
        let nested = class("b$c", vec![(Variance::Extends, Type::object())]);
        assert_eq!(found.parameters, [Type::Array(Box::new(t())), Type::Primitive, nested]);
        assert_eq!((found.result, found.thrown), (Type::Primitive, vec![t()]));
    }

    #[test]
    fn one_that_is_cut_short_or_nested_without_end_is_refused() {
        let whole = b"<K:La;V:La;>Lb<TK;+TV;>;";
        assert_eq!(ClassSignature::parse(whole).map(|it| it.variables.len()), Some(2));
        let accepted = (1..whole.len()).filter(|&length| ClassSignature::parse(&whole[..length]).is_some());
        assert_eq!(accepted.collect::<Vec<_>>(), [12]);
        assert_eq!(ClassSignature::parse(&[b'['; 100_000]), None);
    }
}
