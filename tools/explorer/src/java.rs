//! Writes expressions as Java.

use std::collections::BTreeMap;

use ducat_classfile::without_package;
use ducat_method::conditions::quoted;

use crate::expression::Expression;
use crate::types::{Kind, Operation, Primitive, Slot, TypeId, Types};

/// No variable may have one of these names.
pub const LAMBDA_PARAMETERS: [&str; 3] = ["x", "y", "z"];

/// The explorer's class whose one method copies an object by serialising it.
pub const COPIES: &str = "ducat.explorer.Copies";

pub struct Java<'j> {
    pub types: &'j Types,
    /// For people: no casts, and no receiver for the calls on the subject.
    is_brief: bool,
    /// The top-level classes that go by their simple names.
    pub imports: BTreeMap<String, String>,
    /// For each step that has one, the name and the declared type of its variable.
    pub variables: BTreeMap<usize, (String, TypeId)>,
    pub has_raw_types: bool,
}

impl<'j> Java<'j> {
    pub fn new(types: &'j Types) -> Self {
        Self {
            types,
            is_brief: false,
            imports: BTreeMap::new(),
            variables: BTreeMap::new(),
            has_raw_types: false,
        }
    }

    pub fn brief(types: &'j Types) -> Self {
        Self { is_brief: true, ..Self::new(types) }
    }

    pub fn class(&mut self, class: TypeId) -> String {
        if let Some(element) = self.types.element_of(class) {
            return self.class(element) + "[]";
        }
        let name = self.types.name(class);
        let description = self.types.description(class);
        self.has_raw_types |= description.is_some_and(|it| it.is_generic);
        let is_top = description.is_some_and(|it| it.canonical_name == name);
        let (top, nested) = name.split_at(name.find('$').filter(|_| !is_top).unwrap_or(name.len()));
        let simple_name = without_package(top);
        let owner = self.imports.entry(simple_name.into()).or_insert(top.into());
        format!("{}{}", if owner == top { simple_name } else { top }, nested.replace('$', "."))
    }

    pub fn expression(&mut self, expression: &Expression) -> String {
        match *expression {
            Expression::Null => "null".into(),
            Expression::Number(primitive, bits) => self.number(primitive, bits),
            Expression::Text(ref text) => quoted(text.encode_utf16(), '"'),
            Expression::Class(class) => self.class(class) + ".class",
            Expression::Result(step) => self.variables.get(&step).map_or("this".into(), |it| it.0.clone()),
            Expression::Call(operation, ref operands) => self.call(&self.types[operation].clone(), operands),
            Expression::Array(class, ref elements) => {
                let slot = self.types.element_of(class).unwrap_or(TypeId::OBJECT).into();
                let element = |it: &Expression| match *it {
                    // An array's braces narrow a number by themselves.
                    Expression::Number(Primitive::Byte | Primitive::Short, bits)
                        if self.types.element_of(class).is_some_and(|it| it.primitive().is_some()) =>
                    {
                        (bits as i64).to_string()
                    }
                    _ => self.argument(it, &slot, false),
                };
                let elements = Vec::from_iter(elements.iter().map(element));
                format!("new {} {{{}}}", self.class(class), elements.join(", "))
            }
            Expression::Lambda(class, ref value) => {
                let (count, result) =
                    self.types.description(class).and_then(|it| it.function).unwrap_or((0, TypeId::VOID));
                let parameters = LAMBDA_PARAMETERS[..count].join(", ");
                let body = if result == TypeId::VOID {
                    "{ }".into()
                } else {
                    self.argument(value, &result.into(), false)
                };
                if count == 1 {
                    format!("{parameters} -> {body}")
                } else {
                    format!("({parameters}) -> {body}")
                }
            }
        }
    }

    fn number(&mut self, primitive: Primitive, bits: u64) -> String {
        let whole = bits as i64;
        let real = f64::from_bits(bits);
        let mut constant = |name: &str| format!("{}.{name}", self.class(primitive.boxed()));
        match primitive {
            Primitive::Boolean => (bits != 0).to_string(),
            Primitive::Char => quoted([bits as u16], '\''),
            Primitive::Byte => format!("(byte) {whole}"),
            Primitive::Short => format!("(short) {whole}"),
            _ if primitive.is_real() && real.is_nan() => constant("NaN"),
            _ if primitive.is_real() && real.is_infinite() => {
                constant(if real > 0.0 { "POSITIVE_INFINITY" } else { "NEGATIVE_INFINITY" })
            }
            Primitive::Float => format!("{:?}f", real as f32),
            Primitive::Double => format!("{real:?}"),
            _ if whole == i64::MAX || primitive == Primitive::Int && whole == i64::from(i32::MAX) => {
                constant("MAX_VALUE")
            }
            _ if whole == i64::MIN || primitive == Primitive::Int && whole == i64::from(i32::MIN) => {
                constant("MIN_VALUE")
            }
            Primitive::Int => whole.to_string(),
            Primitive::Long => format!("{whole}L"),
        }
    }

    fn class_of(&self, expression: &Expression) -> Option<TypeId> {
        match expression {
            Expression::Result(step) => self.variables.get(step).map(|it| it.1),
            _ => expression.class(self.types),
        }
    }

    fn call(&mut self, operation: &Operation, operands: &[Expression]) -> String {
        let (receiver, arguments) = operands.split_at(usize::from(operation.kind == Kind::Instance));
        let head = match (operation.kind, receiver) {
            (Kind::Constant, _) => return format!("{}.{}", self.class(operation.owner), operation.name),
            _ if self.types.name(operation.owner) == COPIES => operation.name.clone(),
            (Kind::Constructor, _) => format!("new {}", self.class(operation.owner)),
            (_, [Expression::SUBJECT]) if self.is_brief => operation.name.clone(),
            (_, [receiver]) => match self.argument(receiver, &operation.owner.into(), false) {
                cast if cast.starts_with('(') => format!("({cast}).{}", operation.name),
                plain => format!("{plain}.{}", operation.name),
            },
            _ => format!("{}.{}", self.class(operation.owner), operation.name),
        };
        let rivals = self.rivals(operation);
        let is_ambiguous = rivals.iter().any(|rival| self.may_take(rival, arguments));
        let mut texts = Vec::from_iter(
            arguments
                .iter()
                .zip(operation.parameters())
                .map(|(it, slot)| self.argument(it, slot, is_ambiguous)),
        );
        if let [.., Expression::Array(class, elements)] = arguments
            && operation.is_varargs
            && rivals.is_empty()
            && !elements.is_empty()
            && elements
                .iter()
                .all(|it| self.class_of(it).is_some_and(|it| self.types.element_of(it).is_none()))
        {
            let slot = self.types.element_of(*class).unwrap_or(TypeId::OBJECT).into();
            texts.pop();
            texts.extend(elements.iter().map(|it| self.argument(it, &slot, false)));
        }
        format!("{head}({})", texts.join(", "))
    }

    fn rivals(&self, operation: &Operation) -> Vec<&'j Operation> {
        let all = self
            .types
            .description(operation.owner)
            .into_iter()
            .flat_map(|it| &it.operations)
            .map(|&it| &*self.types[it]);
        all.filter(|it| {
            it.name == operation.name && it.position != operation.position && it.kind != Kind::Constant
        })
        .collect()
    }

    /// It errs towards yes, which only costs a cast.
    fn may_take(&self, rival: &Operation, arguments: &[Expression]) -> bool {
        let may_fit = |(argument, slot): (&Expression, &Slot)| match self.class_of(argument) {
            None => slot.class.primitive().is_none(),
            Some(_) if matches!(argument, Expression::Lambda(..)) => true,
            Some(class) if class.unboxed().is_some() && slot.class.primitive().is_some() => true,
            Some(class) => {
                self.types.fits(class, slot.class)
                    || self.types.description(class).is_none() && class.primitive().is_none()
            }
        };
        rival.parameters().len() == arguments.len() && arguments.iter().zip(rival.parameters()).all(may_fit)
    }

    /// With a cast if it has another type than the parameter and that could matter.
    fn argument(&mut self, argument: &Expression, slot: &Slot, is_ambiguous: bool) -> String {
        let text = self.expression(argument);
        let class = self.class_of(argument);
        let needs_cast = match argument {
            _ if self.is_brief => false,
            Expression::Null => is_ambiguous || self.types.element_of(slot.class).is_some(),
            Expression::Result(_) if !class.is_some_and(|it| self.types.fits(it, slot.class)) => true,
            // A raw type lets its result be what it is.
            Expression::Lambda(..) => {
                is_ambiguous
                    || class != Some(slot.class)
                    || slot.arguments.iter().any(|&it| it != TypeId::OBJECT)
            }
            _ => is_ambiguous && class != Some(slot.class),
        };
        let target = if let Expression::Lambda(class, _) = *argument { class } else { slot.class };
        match needs_cast {
            true if text.starts_with('-') => format!("({}) ({text})", self.class(target)),
            true => format!("({}) {text}", self.class(target)),
            false => text,
        }
    }
}
