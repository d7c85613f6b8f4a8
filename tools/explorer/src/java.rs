//! Writes expressions as Java. In a test, each gets the casts that make javac choose the overload that ran.

use std::collections::{BTreeMap, BTreeSet};

use ducat_classfile::without_package;
use ducat_method::conditions::quoted;

use crate::expression::Expression;
use crate::generate::{mock_name, variable_name, wrapper_name};
use crate::helpers;
use crate::types::{Function, OperandType, Operation, OperationId, OperationKind, Primitive, TypeId, Types};

/// No variable may have one of these names.
pub const LAMBDA_PARAMETERS: [&str; 3] = ["x", "y", "z"];

/// The class in the JVM whose one method copies an object by serialising it. A test gets its own such method.
pub const COPIES: &str = "ducat.explorer.Copies";

pub const MOCKITO: &str = "org.mockito.Mockito";
pub const SPRING_FIELDS: &str = "org.springframework.test.util.ReflectionTestUtils";
const MATCHERS: &str = "org.mockito.ArgumentMatchers";

pub struct JavaWriter<'w> {
    pub types: &'w Types,
    reader: Reader,
    /// The top-level classes that go by their simple names, by those names.
    pub imports: BTreeMap<String, String>,
    /// The static methods that go by their own names, each after its class.
    pub static_imports: BTreeSet<String>,
    /// By the step whose result each holds.
    pub variables: BTreeMap<usize, Variable>,
    /// The variables that hold mocks.
    pub mocks: Vec<Variable>,
    /// The others that hold no step's result: captors, and objects whose fields have been filled.
    pub others: Vec<Variable>,
    /// The private methods that the test class needs, by their names.
    pub helpers: BTreeMap<String, String>,
    /// The names of those that call Kotlin's functions, by each function's owner and position.
    wrappers: BTreeMap<(TypeId, usize), String>,
    /// The statements that make those objects, and that must come before the latest expression.
    pub preamble: Vec<String>,
    /// Whether a generic class has been written. It never gets type arguments.
    pub has_raw_types: bool,
    /// Whether a deprecated class or member has been.
    pub has_deprecated: bool,
}

pub struct Variable {
    pub name: String,
    pub class: TypeId,
}

#[derive(Clone, Copy, PartialEq)]
enum Reader {
    Compiler,
    /// A person needs no casts, and no receiver for the calls on the subject.
    Person,
}

/// Whether another overload could take the arguments of a call.
#[derive(Clone, Copy, PartialEq)]
enum Overload {
    Clear,
    Ambiguous,
}

impl<'w> JavaWriter<'w> {
    pub fn for_compiler(types: &'w Types) -> Self {
        Self {
            types,
            reader: Reader::Compiler,
            imports: BTreeMap::new(),
            static_imports: BTreeSet::new(),
            variables: BTreeMap::new(),
            mocks: Vec::new(),
            others: Vec::new(),
            helpers: BTreeMap::new(),
            wrappers: BTreeMap::new(),
            preamble: Vec::new(),
            has_raw_types: false,
            has_deprecated: false,
        }
    }

    pub fn for_people(types: &'w Types) -> Self {
        Self { reader: Reader::Person, ..Self::for_compiler(types) }
    }

    /// The first class to want a simple name gets it, and is imported. A namesake keeps its package.
    pub fn class(&mut self, class: TypeId) -> String {
        if let Some(element) = self.types.element_of(class) {
            return self.class(element) + "[]";
        }
        let name = self.types.name(class);
        let description = self.types.description(class);
        self.has_raw_types |= description.is_some_and(|class| class.is_generic);
        self.has_deprecated |= description.is_some_and(|class| class.is_deprecated);
        // A top-level class may have a dollar sign in its name.
        let is_top_level = description.is_some_and(|class| class.canonical_name == name);
        let (top, nested) = match name.find('$') {
            Some(dollar) if !is_top_level => name.split_at(dollar),
            _ => (name, ""),
        };
        self.top_level_class(top) + &nested.replace('$', ".")
    }

    pub fn top_level_class(&mut self, name: &str) -> String {
        let simple_name = without_package(name);
        let imported = self.imports.entry(simple_name.into()).or_insert(name.into());
        if imported == name { simple_name } else { name }.into()
    }

    /// A generic class with a wildcard for each of its type arguments, as in `Map<?, ?>`.
    pub fn with_wildcards(&mut self, class: TypeId, count: usize) -> String {
        format!("{}<{}>", self.without_arguments(class), vec!["?"; count].join(", "))
    }

    /// The name of a generic class, where it is no raw type.
    pub fn without_arguments(&mut self, class: TypeId) -> String {
        let had_raw_types = self.has_raw_types;
        let name = self.class(class);
        self.has_raw_types = had_raw_types;
        name
    }

    pub fn expression(&mut self, expression: &Expression) -> String {
        match *expression {
            Expression::Null => "null".into(),
            Expression::Number(primitive, bits) => self.number(primitive, bits),
            Expression::Text(ref text) => quoted(text.encode_utf16(), '"'),
            Expression::Class(class) => self.without_arguments(class) + ".class",
            Expression::Result(step) => {
                self.variables.get(&step).map_or("this".into(), |variable| variable.name.clone())
            }
            Expression::Call(operation, ref operands) => self.call(&self.types[operation], operands),
            Expression::Array(class, ref elements) => self.array(class, elements),
            Expression::Lambda(class, ref value) => self.lambda(class, value),
            Expression::Mock(class, ref answers) => self.mock(class, answers),
            Expression::Answer(_, ref value) => self.expression(value),
            Expression::Itself => "this".into(),
            Expression::Built(ref steps) => {
                let steps = Vec::from_iter(steps.iter().map(|step| self.expression(step)));
                format!("{{{}}}", steps.join("; "))
            }
        }
    }

    fn number(&mut self, primitive: Primitive, bits: u64) -> String {
        if let Some(constant) = constant_for(primitive, bits) {
            return format!("{}.{constant}", self.class(primitive.boxed()));
        }
        let whole = bits as i64;
        match primitive {
            Primitive::Boolean => (bits != 0).to_string(),
            Primitive::Char => quoted([bits as u16], '\''),
            Primitive::Byte => format!("(byte) {whole}"),
            Primitive::Short => format!("(short) {whole}"),
            Primitive::Int => whole.to_string(),
            Primitive::Long => format!("{whole}L"),
            Primitive::Float => format!("{:?}f", f64::from_bits(bits) as f32),
            Primitive::Double => format!("{:?}", f64::from_bits(bits)),
        }
    }

    fn element_type(&self, array: TypeId) -> OperandType {
        self.types.element_of(array).unwrap_or(TypeId::OBJECT).into()
    }

    fn array(&mut self, class: TypeId, elements: &[Expression]) -> String {
        let element_type = self.element_type(class);
        let write = |element: &Expression| match *element {
            // An array's braces narrow a number by themselves.
            Expression::Number(Primitive::Byte | Primitive::Short, bits)
                if element_type.class.is_primitive() =>
            {
                (bits as i64).to_string()
            }
            _ => self.argument(element, &element_type, Overload::Clear),
        };
        let elements = Vec::from_iter(elements.iter().map(write));
        format!("new {} {{{}}}", self.class(class), elements.join(", "))
    }

    fn lambda(&mut self, class: TypeId, value: &Expression) -> String {
        let function = self.types.description(class).and_then(|class| class.function);
        let Function { parameter_count, result } =
            function.unwrap_or(Function { parameter_count: 0, result: TypeId::VOID });
        let body = match result {
            TypeId::VOID => "{ }".into(),
            _ => self.argument(value, &result.into(), Overload::Clear),
        };
        match &LAMBDA_PARAMETERS[..parameter_count] {
            [only] => format!("{only} -> {body}"),
            parameters => format!("({}) -> {body}", parameters.join(", ")),
        }
    }

    /// A name that no variable has yet, for one of a class.
    pub fn new_name(&self, class: TypeId) -> String {
        variable_name(self.types.name(class), |name| self.has_variable(name))
    }

    fn has_variable(&self, name: &str) -> bool {
        self.variables.values().chain(&self.mocks).chain(&self.others).any(|variable| variable.name == name)
    }

    /// The name of a static method, which is then imported.
    pub fn imported(&mut self, class: &str, method: &str) -> String {
        self.static_imports.insert(format!("{class}.{method}"));
        method.into()
    }

    /// A mock gets a variable, so that it can be given answers and be verified.
    fn mock(&mut self, class: TypeId, answers: &[Expression]) -> String {
        let class_name = self.class(class);
        let creation = format!("{}({class_name}.class)", self.imported(MOCKITO, "mock"));
        if self.reader == Reader::Person {
            return creation;
        }
        let name = mock_name(self.types.name(class), |name| self.has_variable(name));
        self.mocks.push(Variable { name: name.clone(), class });
        self.preamble.push(format!("{class_name} {name} = {creation};"));
        for answer in answers {
            if let Expression::Answer(method, value) = answer
                && **value != Expression::Null
            {
                let result = &self.types[*method].declared_result;
                let value = match **value {
                    Expression::Itself => name.clone(),
                    _ => self.argument(value, result, Overload::Clear),
                };
                let call = format!("{}({})", self.types[*method].name, self.matchers(*method).join(", "));
                let when = self.imported(MOCKITO, "when");
                self.preamble.push(format!("{when}({name}.{call}).thenReturn({value});"));
            }
        }
        name
    }

    /// Those that take any arguments of a method, such as `anyInt()`.
    pub fn matchers(&mut self, method: OperationId) -> Vec<String> {
        let operation = &self.types[method];
        let is_overloaded = !self.other_overloads(operation).is_empty();
        let mut matchers = Vec::new();
        for parameter in operation.parameters() {
            matchers.push(if parameter.class.is_primitive() {
                let (first, rest) = self.types.name(parameter.class).split_at(1);
                self.imported(MATCHERS, &format!("any{}{rest}", first.to_uppercase())) + "()"
            } else if is_overloaded {
                format!("{}({}.class)", self.imported(MATCHERS, "nullable"), self.class(parameter.class))
            } else {
                self.imported(MATCHERS, "any") + "()"
            });
        }
        if operation.suspends {
            matchers.push(self.imported(MATCHERS, "any") + "()");
        }
        matchers
    }

    /// The type that the compiler gives an expression. `None` for null.
    fn class_of(&self, expression: &Expression) -> Option<TypeId> {
        match expression {
            Expression::Result(step) => self.variables.get(step).map(|variable| variable.class),
            _ => expression.class(self.types),
        }
    }

    fn call(&mut self, operation: &Operation, operands: &[Expression]) -> String {
        self.has_deprecated |= operation.is_deprecated;
        if operation.kind == OperationKind::Constant {
            return format!("{}.{}", self.class(operation.owner), operation.name);
        }
        if operation.kind == OperationKind::Injection {
            return self.injection(operation, &operands[0], &operands[1]);
        }
        if operation.needs_wrapper() && self.reader == Reader::Compiler {
            let typed = operands.iter().zip(&operation.operands);
            let operands = Vec::from_iter(
                typed.map(|(operand, wanted)| self.argument(operand, wanted, Overload::Clear)),
            );
            return format!("{}({})", self.wrapper(operation), operands.join(", "));
        }
        let (receiver, arguments) = operands.split_at(operation.first_parameter());
        let callee = self.callee(operation, receiver.first());
        format!("{callee}({})", self.arguments(operation, arguments).join(", "))
    }

    /// The object gets a variable, whose name this gives.
    fn injection(&mut self, field: &Operation, object: &Expression, value: &Expression) -> String {
        let mut code = self.expression(object);
        if self.reader == Reader::Person {
            return code;
        }
        let value = self.argument(value, &field.operands[1], Overload::Clear);
        if object.operation().is_some_and(|id| self.types[id].kind != OperationKind::Injection) {
            let name = self.new_name(field.owner);
            let class = self.class(field.owner);
            self.preamble.push(format!("{class} {name} = {code};"));
            self.others.push(Variable { name: name.clone(), class: field.owner });
            code = name;
        }
        if field.is_accessible {
            self.preamble.push(format!("{code}.{} = {value};", field.name));
            return code;
        }
        if self.types.has(SPRING_FIELDS) {
            self.imported(SPRING_FIELDS, "setField");
        } else {
            self.helpers.insert("setField".into(), helpers::SET_FIELD.into());
        }
        self.preamble.push(format!("setField({code}, \"{}\", {value});", field.name));
        code
    }

    /// The name of the helper that calls a Kotlin function.
    fn wrapper(&mut self, function: &Operation) -> String {
        let key = (function.owner, function.position);
        if !self.wrappers.contains_key(&key) {
            let name = wrapper_name(function.name_in_source(), |name| self.helpers.contains_key(name));
            let source = helpers::wrapper(self, function, &name);
            self.helpers.insert(name.clone(), source);
            self.wrappers.insert(key, name);
        }
        self.wrappers[&key].clone()
    }

    /// What stands before the parentheses of a call.
    fn callee(&mut self, operation: &Operation, receiver: Option<&Expression>) -> String {
        let name = operation.name_in_source().to_owned();
        match receiver {
            _ if self.types.name(operation.owner) == COPIES => {
                self.helpers.insert(name.clone(), helpers::ROUND_TRIP.into());
                name
            }
            None if operation.kind == OperationKind::Constructor => {
                format!("new {}", self.class(operation.owner))
            }
            None => format!("{}.{name}", self.class(operation.owner)),
            Some(&Expression::SUBJECT) if self.reader == Reader::Person => name,
            Some(receiver) => {
                let receiver = self.argument(receiver, &operation.owner.into(), Overload::Clear);
                let has_cast = receiver.starts_with('(');
                if has_cast { format!("({receiver}).{name}") } else { format!("{receiver}.{name}") }
            }
        }
    }

    pub fn arguments(&mut self, operation: &Operation, arguments: &[Expression]) -> Vec<String> {
        let overloads = self.other_overloads(operation);
        let is_ambiguous = overloads.iter().any(|other| self.may_take(other, arguments));
        let overload = if is_ambiguous { Overload::Ambiguous } else { Overload::Clear };
        let typed = arguments.iter().zip(operation.parameters());
        let mut texts: Vec<_> =
            typed.map(|(argument, parameter)| self.argument(argument, parameter, overload)).collect();
        if let Some(Expression::Array(class, elements)) = arguments.last()
            && operation.is_varargs
            && overloads.is_empty()
            && self.can_be_spread(elements)
        {
            let element_type = self.element_type(*class);
            texts.pop();
            texts.extend(
                elements.iter().map(|element| self.argument(element, &element_type, Overload::Clear)),
            );
        }
        texts
    }

    /// Whether variable arguments can do without their array. A null or an array among them could be taken for it.
    fn can_be_spread(&self, elements: &[Expression]) -> bool {
        let is_plain =
            |element| self.class_of(element).is_some_and(|class| self.types.element_of(class).is_none());
        !elements.is_empty() && elements.iter().all(is_plain)
    }

    fn other_overloads(&self, operation: &Operation) -> Vec<&'w Operation> {
        let Some(owner) = self.types.description(operation.owner) else { return Vec::new() };
        let is_overload = |other: &&Operation| {
            other.name == operation.name
                && other.position != operation.position
                && !matches!(other.kind, OperationKind::Constant | OperationKind::Injection)
        };
        owner.operations.iter().map(|&id| &*self.types[id]).filter(is_overload).collect()
    }

    /// Whether an overload may take these arguments. It errs towards yes, which only costs a cast.
    fn may_take(&self, overload: &Operation, arguments: &[Expression]) -> bool {
        let may_fit = |(argument, parameter): (&Expression, &OperandType)| {
            let Some(class) = self.class_of(argument) else { return !parameter.class.is_primitive() };
            let may_widen = class.unboxed().is_some() && parameter.class.is_primitive();
            let is_undescribed = self.types.description(class).is_none() && !class.is_primitive();
            matches!(argument, Expression::Lambda(..))
                || may_widen
                || is_undescribed
                || self.types.fits(class, parameter.class)
        };
        let parameters = overload.parameters();
        parameters.len() == arguments.len() && arguments.iter().zip(parameters).all(may_fit)
    }

    fn argument(&mut self, argument: &Expression, parameter: &OperandType, overload: Overload) -> String {
        let text = self.expression(argument);
        if self.reader == Reader::Person || !self.needs_cast(argument, parameter, overload) {
            return text;
        }
        let target = match *argument {
            Expression::Lambda(class, _) => self.class(class),
            _ => self.class(parameter.class),
        };
        // Java reads `(Object) -1` as a subtraction.
        if text.starts_with('-') { format!("({target}) ({text})") } else { format!("({target}) {text}") }
    }

    fn needs_cast(&self, argument: &Expression, parameter: &OperandType, overload: Overload) -> bool {
        let class = self.class_of(argument);
        let is_ambiguous = overload == Overload::Ambiguous;
        match argument {
            Expression::Null => is_ambiguous || self.types.element_of(parameter.class).is_some(),
            Expression::Result(_) if !class.is_some_and(|class| self.types.fits(class, parameter.class)) => {
                true
            }
            Expression::Call(..) if class == Some(TypeId::OBJECT) => parameter.class != TypeId::OBJECT,
            // The cast to the raw type lets the lambda give what it does, whatever the type arguments.
            Expression::Lambda(..) => {
                is_ambiguous
                    || class != Some(parameter.class)
                    || parameter.arguments.iter().any(|&argument| argument != TypeId::OBJECT)
            }
            _ => is_ambiguous && class != Some(parameter.class),
        }
    }
}

/// The constant of the boxing class that has this value.
fn constant_for(primitive: Primitive, bits: u64) -> Option<&'static str> {
    let real = f64::from_bits(bits);
    match primitive {
        Primitive::Float | Primitive::Double if real.is_nan() => Some("NaN"),
        Primitive::Float | Primitive::Double if real == f64::INFINITY => Some("POSITIVE_INFINITY"),
        Primitive::Float | Primitive::Double if real == f64::NEG_INFINITY => Some("NEGATIVE_INFINITY"),
        Primitive::Int if bits as i32 == i32::MAX => Some("MAX_VALUE"),
        Primitive::Int if bits as i32 == i32::MIN => Some("MIN_VALUE"),
        Primitive::Long if bits as i64 == i64::MAX => Some("MAX_VALUE"),
        Primitive::Long if bits as i64 == i64::MIN => Some("MIN_VALUE"),
        _ => None,
    }
}
