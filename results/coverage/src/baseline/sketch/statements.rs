//! One pass over a method's instructions. An instruction belongs to the first statement that uses its value.

use ducat_classfile::opcode::*;
use ducat_classfile::stack::{Effect, OperandStack};
use ducat_classfile::{
    Bootstrap, ClassFile, Code, Constant, Instruction, Label, LocalVariable, MemberRef, Operand, display,
};
use ducat_method::Language;
use rustc_hash::FxHashMap;

use super::expressions::{Expression, Form, Precedence, class_at, conditions, quoted, with_arguments};
use super::{EnumTables, Mention, Sketch, Spot, Statement, Words, kotlin, switches, unnumbered};
use crate::baseline::homes::{is_numbered_class, is_numbered_method};

/// The value that stands for whatever is not known.
const UNKNOWN: usize = 0;

#[derive(Default)]
struct Value {
    expression: Expression,
    label: Option<Label>,
    operands: Vec<usize>,
    /// Whether it takes two slots.
    is_wide: bool,
    has_statement: bool,
}

/// What an instruction is in the source.
enum Meaning {
    Value(Expression),
    Statement(Statement),
    /// It goes on building its first operand, as a constructor does.
    Amendment(Expression),
    Nothing,
}

struct Reader<'r, 'a> {
    class: &'r ClassFile<'a>,
    language: Language,
    code: &'r Code<'a>,
    tables: &'r EnumTables,
    bootstraps: Vec<Bootstrap>,
    /// By slot.
    variables: FxHashMap<u16, Vec<LocalVariable<'a>>>,
    /// What was last stored in each slot that has no name.
    temporaries: FxHashMap<u16, Expression>,
    values: Vec<Value>,
    statements: Vec<Statement>,
    /// By label.
    owners: Vec<Option<usize>>,
}

pub(super) fn read<'a>(class: &ClassFile<'a>, code: &Code<'a>, tables: &EnumTables) -> Sketch<'a> {
    let mut reader = Reader {
        class,
        language: Language::of(class),
        code,
        tables,
        bootstraps: class.bootstraps(),
        variables: FxHashMap::default(),
        temporaries: FxHashMap::default(),
        values: vec![Value { expression: Expression::of(Words::of("exception")), ..Value::default() }],
        statements: Vec::new(),
        owners: vec![None; code.instructions.len()],
    };
    for variable in code.local_variables(class) {
        reader.variables.entry(variable.slot).or_default().push(variable);
    }
    let mut stack = OperandStack::default();
    let mut arrivals = FxHashMap::<Label, OperandStack<usize>>::default();
    for (label, instruction) in code.instructions.iter().enumerate() {
        let is_fallen_into = label > 0 && code.instructions[label - 1].falls_through();
        match arrivals.remove(&label) {
            Some(mut arrived) if is_fallen_into => {
                reader.join(&mut arrived, &stack);
                stack = arrived;
            }
            Some(arrived) => stack = arrived,
            None if !is_fallen_into => stack = OperandStack::default(),
            None => {}
        }
        reader.execute(label, &mut stack);
        for target in instruction.targets().filter(|&target| target > label) {
            reader.join(arrivals.entry(target).or_insert_with(|| stack.clone()), &stack);
        }
    }
    reader.into_sketch()
}

impl<'a> Reader<'_, 'a> {
    /// Two values that meet in a slot become a choice.
    fn join(&mut self, known: &mut OperandStack<usize>, arriving: &OperandStack<usize>) {
        let mut last = None;
        for (one, &other) in known.iter_mut().zip(arriving.iter()).filter(|(one, other)| **one != **other) {
            let operands = [*one, other];
            if last != Some(operands) {
                let [first, second] = operands.map(|value| &self.values[value]);
                let expression = Expression::choice(&first.expression, &second.expression);
                let is_wide = first.is_wide;
                self.values.push(Value {
                    expression,
                    operands: operands.into(),
                    is_wide,
                    ..Value::default()
                });
                last = Some(operands);
            }
            *one = self.values.len() - 1;
        }
    }

    fn execute(&mut self, label: Label, stack: &mut OperandStack<usize>) {
        let Ok(effect) = Effect::of(&self.code.instructions[label], &self.class.pool) else { return };
        let mut slots = stack.operands_or(effect.needs(), UNKNOWN).iter();
        let Effect::Compute { pushes, .. } = effect else { return stack.apply(effect, UNKNOWN) };
        let mut operands = Vec::new();
        while let Some(&operand) = slots.next() {
            operands.push(operand);
            if self.values[operand].is_wide {
                slots.next();
            }
        }
        let meaning = self.meaning(label, pushes > 0, &operands);
        let mut value = Value { label: Some(label), operands, is_wide: pushes == 2, ..Value::default() };
        let position = self.values.len();
        match meaning {
            Meaning::Value(expression) => value.expression = expression,
            Meaning::Amendment(expression) => {
                let built = &mut self.values[value.operands[0]];
                built.expression = expression;
                built.operands.push(position);
            }
            Meaning::Statement(statement) => {
                self.remember_temporary(label, &value.operands);
                self.values.push(value);
                self.claim(position);
                self.statements.push(Statement { words: statement.words.shortened(), label, ..statement });
                return stack.apply(effect, position);
            }
            Meaning::Nothing => {}
        }
        self.values.push(value);
        stack.apply(effect, position);
    }

    /// Gives the next statement all that went into a value.
    fn claim(&mut self, value: usize) {
        let mut pending = vec![value];
        while let Some(position) = pending.pop() {
            let value = &mut self.values[position];
            if !std::mem::replace(&mut value.has_statement, true) {
                pending.extend(&value.operands);
                if let Some(label) = value.label {
                    self.owners[label] = Some(self.statements.len());
                }
            }
        }
    }

    fn meaning(&self, label: Label, has_result: bool, values: &[usize]) -> Meaning {
        let instruction = &self.code.instructions[label];
        let pool = &self.class.pool;
        let operands = Vec::from_iter(values.iter().map(|&value| &self.values[value].expression));
        let value = |words| Meaning::Value(Expression::of(words));
        let assignment = |place: Words, right: &Expression| place.plain(" = ").part(&right.words);
        let element =
            |array: &Expression, index: &Expression| array.operand().plain("[").part(&index.words).plain("]");
        let member = instruction.constant_index().and_then(|index| pool.member(index).ok());
        let words = match (instruction.opcode, &operands[..], member) {
            (ACONST_NULL..=LDC2_W, ..) => return Meaning::Value(Expression::pushed(instruction, pool)),
            (ILOAD..=ALOAD, ..) => return Meaning::Value(self.read_of(label)),
            (IALOAD, [_, index], _)
                if switches::reads_table(self.class, &self.code.instructions[..=label])
                    && self.code.instructions.get(label + 1).and_then(Instruction::switch).is_some() =>
            {
                return Meaning::Value((*index).clone());
            }
            (IALOAD..=SALOAD, [array, index], _) => return value(element(array, index)),
            (INEG..=DNEG, [only], _) => return value(Words::of("-").part(&only.operand())),
            (IADD..=LXOR, [left, right], _) => {
                return Meaning::Value(Expression::binary(instruction.opcode, left, right));
            }
            (I2L..=I2S | CHECKCAST, [only], _) => return Meaning::Value((*only).clone()),
            (LCMP..=DCMPG, [left, right], _) => {
                let form = Form::Comparison(left.within(Precedence::Shift), right.within(Precedence::Shift));
                let words = with_arguments(Words::of("compare"), &operands);
                return Meaning::Value(Expression::of(words).with(form));
            }
            (GETSTATIC | GETFIELD, _, Some(field)) => {
                return Meaning::Value(Expression::field(operands.first().copied(), field));
            }
            (INVOKEDYNAMIC, _, Some(site)) if has_result => {
                return Meaning::Value(self.dynamic_call(instruction, site, &operands));
            }
            (INVOKEVIRTUAL..=INVOKEDYNAMIC, _, Some(callee)) => {
                let has_receiver = !matches!(instruction.opcode, INVOKESTATIC | INVOKEDYNAMIC);
                if self.language != Language::Kotlin {
                    return call(callee, has_receiver, has_result, &operands);
                }
                let written = kotlin::written_call(callee, has_receiver, &operands);
                let callee = MemberRef { name: written.name.as_bytes(), ..callee };
                return call(callee, written.has_receiver, has_result, &written.operands);
            }
            (NEW, ..) => {
                let has_name = !matches!(self.mention(instruction), Some(Mention::Class(_)));
                let words = Words::of("new ").value(&class_at(instruction, pool));
                return Meaning::Value(Expression::of(words).with(Form::Unbuilt { has_name }));
            }
            (NEWARRAY | ANEWARRAY | MULTIANEWARRAY, ..) => {
                let words = with_arguments(Words::of("new array"), &operands);
                return Meaning::Value(Expression::of(words).with(Form::Array(None)));
            }
            (ARRAYLENGTH, [array], _) => return value(array.operand().plain(".length")),
            (INSTANCEOF, [object], _) => {
                let words = object.operand().plain(" instanceof ").value(&class_at(instruction, pool));
                let test = Expression { precedence: Precedence::Bitwise, ..Expression::of(words) };
                return Meaning::Value(test.with(Form::Boolean));
            }
            (IASTORE..=SASTORE, [Expression { form: Form::Array(earlier), .. }, _, next], _)
                if !self.values[values[0]].has_statement =>
            {
                let list = Words::default().list(earlier.iter().chain([&next.words]), ", ").shortened();
                let whole = Expression::of(Words::of("{").part(&list).plain("}"));
                return Meaning::Amendment(whole.with(Form::Array(Some(list))));
            }
            (IASTORE..=SASTORE, [array, index, right], _) => assignment(element(array, index), right),
            (ISTORE..=ASTORE, [right], _) => assignment(self.name_written(label), right),
            (IINC, ..) if let Operand::Increment { by, .. } = instruction.operand => {
                self.name_written(label).plain(" += ").value(&by.to_string())
            }
            (PUTSTATIC | PUTFIELD, [object @ .., right], Some(field)) => {
                let words = assignment(Expression::field(object.first().copied(), field).words, right);
                let field = Some(unnumbered(&display(field.name)));
                return Meaning::Statement(Statement { words, field, ..Statement::default() });
            }
            (POP | POP2, [first, ..], _) if !self.values[values[0]].has_statement => first.words.clone(),
            (IRETURN..=ARETURN, [result], _) => Words::of("return ").part(&result.words),
            (RETURN, ..) => Words::of("return"),
            (ATHROW, [exception], _) => Words::of("throw ").part(&exception.words),
            (MONITORENTER, ..) => with_arguments(Words::of("synchronized "), &operands),
            _ if instruction.is_decision() => return Meaning::Statement(self.decision(label, &operands)),
            _ => return Meaning::Nothing,
        };
        statement(words)
    }

    fn decision(&self, label: Label, operands: &[&Expression]) -> Statement {
        let instruction = &self.code.instructions[label];
        let Some(target) = instruction.jump_target() else {
            let words = with_arguments(Words::of("switch "), operands).shortened();
            let outcomes = switches::cases(self.class, self.code, label, self.tables, &words);
            return Statement { words, outcomes, ..Statement::default() };
        };
        let [stays, jumps] = conditions(instruction.opcode, operands)
            .map(|condition| Words::of("if (").part(&condition.shortened()).plain(")"));
        let outcomes = vec![(label + 1, Some(stays.clone())), (target, Some(jumps))];
        Statement { words: stays, outcomes, ..Statement::default() }
    }

    /// A lambda has no arguments here, since what it captures follows from its body.
    fn dynamic_call(
        &self,
        instruction: &Instruction,
        site: MemberRef,
        operands: &[&Expression],
    ) -> Expression {
        let bootstrap = self.bootstrap(instruction);
        if let Some((_, body)) = bootstrap.and_then(|bootstrap| bootstrap.lambda(self.class)) {
            let name = display(body.name);
            let text = if is_numbered_method(&name) { "lambda".into() } else { format!("::{name}") };
            return Expression::of(Words::of(&text));
        }
        let first_argument = bootstrap.and_then(|bootstrap| bootstrap.arguments.first());
        let text = match first_argument.map(|&argument| self.class.pool.get(argument)) {
            Some(Constant::String(text)) => self.class.pool.utf8(text).ok(),
            _ => None,
        };
        match text {
            Some(recipe) if site.name == b"makeConcatWithConstants" => {
                let mut operands = operands.iter();
                let mut parts = Vec::new();
                for between in display(recipe).split('\u{1}') {
                    parts.extend((!between.is_empty()).then(|| Expression::constant(&quoted(between))));
                    parts.extend(operands.next().map(|&operand| operand.clone()));
                }
                Expression::concatenation(parts)
            }
            // Groovy names the method in the first argument.
            _ => Expression::call(MemberRef { name: text.unwrap_or(site.name), ..site }, false, operands),
        }
    }

    fn bootstrap(&self, instruction: &Instruction) -> Option<&Bootstrap> {
        self.class.bootstrap_at(&self.bootstraps, instruction.constant_index()?)
    }

    /// The variable that an instruction's slot holds at a label.
    fn variable(&self, instruction: Label, at: Label) -> Option<&LocalVariable<'a>> {
        let in_slot = self.variables.get(&self.code.instructions[instruction].slot()?)?;
        in_slot.iter().find(|variable| variable.range.contains(&at))
    }

    /// A variable's range starts after its first store.
    fn variable_written(&self, label: Label) -> Option<&LocalVariable<'a>> {
        self.variable(label, label + 1).or_else(|| self.variable(label, label))
    }

    fn name_written(&self, label: Label) -> Words {
        Words::of(
            &self.variable_written(label).map_or("_".into(), |variable| unnumbered(&display(variable.name))),
        )
    }

    fn read_of(&self, label: Label) -> Expression {
        if let Some(variable) = self.variable(label, label) {
            return Expression::of(Words::of(&unnumbered(&display(variable.name))))
                .typed(variable.descriptor);
        }
        let stored = self.code.instructions[label].slot().and_then(|slot| self.temporaries.get(&slot));
        stored.cloned().unwrap_or_else(|| Expression::of(Words::of("_")))
    }

    /// A compiler's own variable reads as what it holds, unless that is a constant, as a counter's first value is.
    fn remember_temporary(&mut self, label: Label, operands: &[usize]) {
        let Some(slot) = self.code.instructions[label].slot() else { return };
        match operands.first().map(|&value| &self.values[value].expression) {
            Some(stored)
                if self.variable_written(label).is_none() && !matches!(stored.form, Form::Constant) =>
            {
                self.temporaries.insert(slot, stored.clone().with(Form::Other))
            }
            _ => self.temporaries.remove(&slot),
        };
    }

    /// The class or method without a name of its own that an instruction names, if it does.
    fn mention(&self, instruction: &Instruction) -> Option<Mention<'a>> {
        let constant = instruction.constant_index()?;
        let class = match instruction.opcode {
            NEW => self.class.pool.class_name(constant).ok()?,
            GETSTATIC => self.class.pool.member(constant).ok()?.owner,
            _ => {
                let lambda = self.bootstrap(instruction).and_then(|bootstrap| bootstrap.lambda(self.class));
                let method =
                    lambda.map(|(_, body)| body).or_else(|| self.class.pool.member(constant).ok())?;
                return is_numbered_method(&display(method.name)).then_some(Mention::Method(method));
            }
        };
        is_numbered_class(&class.dotted()).then_some(Mention::Class(class))
    }

    fn into_sketch(mut self) -> Sketch<'a> {
        let instructions = &self.code.instructions;
        let mut starts_block = vec![false; instructions.len() + 1];
        for (label, instruction) in instructions.iter().enumerate() {
            starts_block[label + 1] |= instruction.ends_block();
            for target in instruction.targets().filter(|&target| target < instructions.len()) {
                starts_block[target] = true;
            }
        }
        let mut sketch = Sketch::default();
        let mut block = 0;
        for (label, (instruction, line)) in instructions.iter().zip(self.code.lines()).enumerate() {
            block += usize::from(starts_block[label]);
            let next = || self.statements.partition_point(|statement| statement.label < label);
            let statement = self.owners[label].unwrap_or_else(next);
            sketch.spots.push(Spot { offset: instruction.offset, line, statement, block });
            sketch.mentions.extend(self.mention(instruction).map(|mention| (mention, statement)));
        }
        sketch.statements = std::mem::take(&mut self.statements);
        sketch
    }
}

fn statement(words: Words) -> Meaning {
    Meaning::Statement(Statement { words, ..Statement::default() })
}

fn call(callee: MemberRef, has_receiver: bool, has_result: bool, operands: &[&Expression]) -> Meaning {
    if let (b"<init>", [object, arguments @ ..]) = (callee.name, operands) {
        let Form::Unbuilt { has_name } = object.form else {
            return statement(with_arguments(Words::of("super"), arguments));
        };
        let words =
            if has_name { with_arguments(object.words.clone(), arguments) } else { object.words.clone() };
        let is_builder = callee.owner == b"java/lang/StringBuilder" && arguments.is_empty();
        let form = if is_builder { Form::Builder(None) } else { Form::Other };
        return Meaning::Amendment(Expression::of(words).with(form));
    }
    let call = Expression::call(callee, has_receiver, operands);
    if has_result {
        Meaning::Value(call)
    } else if callee.owner == b"kotlin/jvm/internal/Intrinsics" {
        Meaning::Nothing
    } else {
        statement(call.words)
    }
}
