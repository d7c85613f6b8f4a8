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

/// A recursive descent over the grammar of signatures. A step that fails gives `None`.
struct Parser<'a> {
    rest: &'a [u8],
}

impl<'a> ClassSignature<'a> {
    pub fn parse(text: &'a [u8]) -> Option<Self> {
        let mut parser = Parser { rest: text };
        let variables = parser.variables()?;
        let mut supertypes = Vec::new();
        while !parser.rest.is_empty() {
            supertypes.push(parser.one_type(0)?);
        }
        Some(Self { variables, supertypes })
    }
}

impl<'a> MethodSignature<'a> {
    pub fn parse(text: &'a [u8]) -> Option<Self> {
        let mut parser = Parser { rest: text };
        let variables = parser.variables()?;
        if !parser.take(b'(') {
            return None;
        }
        let mut parameters = Vec::new();
        while !parser.take(b')') {
            parameters.push(parser.one_type(0)?);
        }
        let result = parser.one_type(0)?;
        let mut thrown = Vec::new();
        while parser.take(b'^') {
            thrown.push(parser.one_type(0)?);
        }
        Some(Self { variables, parameters, result, thrown })
    }
}

impl Type<'_> {
    pub fn object() -> Self {
        Self::Class { name: b"java/lang/Object".into(), arguments: Vec::new() }
    }
}

impl<'a> Parser<'a> {
    /// Steps over the next byte if it is this one.
    fn take(&mut self, wanted: u8) -> bool {
        let Some(rest) = self.rest.strip_prefix(&[wanted]) else { return false };
        self.rest = rest;
        true
    }

    fn name(&mut self) -> Option<&'a [u8]> {
        let length = self.rest.iter().position(|byte| b":;<.".contains(byte))?;
        self.rest.split_off(..length).filter(|name| !name.is_empty())
    }

    /// The items between `<` and `>`, or none if no `<` comes next.
    fn in_brackets<T>(&mut self, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = Vec::new();
        if self.take(b'<') {
            while !self.take(b'>') {
                items.push(item(self)?);
            }
        }
        Some(items)
    }

    fn variables(&mut self) -> Option<Vec<Variable<'a>>> {
        self.in_brackets(|parser| {
            let name = parser.name()?;
            // One with only interfaces for bounds has an empty first bound.
            if parser.rest.starts_with(b"::") {
                parser.take(b':');
            }
            let mut bounds = Vec::new();
            while parser.take(b':') {
                bounds.push(parser.one_type(0)?);
            }
            Some(Variable { name, bounds })
        })
    }

    fn one_type(&mut self, depth: u32) -> Option<Type<'a>> {
        if depth >= MAX_NESTING {
            return None;
        }
        match self.rest.split_off_first()? {
            b'[' => Some(Type::Array(Box::new(self.one_type(depth + 1)?))),
            b'T' => {
                let name = self.name()?;
                self.take(b';').then_some(Type::Variable(name))
            }
            b'L' => {
                let mut name = self.name()?.to_vec();
                loop {
                    let arguments = self.in_brackets(|parser| parser.argument(depth + 1))?;
                    if !self.take(b'.') {
                        return self.take(b';').then_some(Type::Class { name, arguments });
                    }
                    name.push(b'$');
                    name.extend(self.name()?);
                }
            }
            letter => b"BCDFIJSZV".contains(letter).then_some(Type::Primitive),
        }
    }

    fn argument(&mut self, depth: u32) -> Option<(Variance, Type<'a>)> {
        if self.take(b'*') {
            Some((Variance::Extends, Type::object()))
        } else if self.take(b'+') {
            Some((Variance::Extends, self.one_type(depth)?))
        } else if self.take(b'-') {
            Some((Variance::Super, self.one_type(depth)?))
        } else {
            Some((Variance::Exact, self.one_type(depth)?))
        }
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
        assert_eq!(ClassSignature::parse(whole).map(|signature| signature.variables.len()), Some(2));
        let accepted = (1..whole.len()).filter(|&length| ClassSignature::parse(&whole[..length]).is_some());
        assert_eq!(accepted.collect::<Vec<_>>(), [12]);
        assert_eq!(ClassSignature::parse(&[b'['; 100_000]), None);
    }
}
