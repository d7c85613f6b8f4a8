//! Random methods, and an interpreter that knows what they do without a JVM.
//!
//! Each statement has a line to itself. Each decision reads a variable and then tosses a coin, so that every path
//! is feasible, as Rapps and Weyuker assume.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use fastrand::Rng;

const SUPPORT: &str = "
    static int seed;
    static boolean toss() { seed = seed * 1103515245 + 12345; return (seed >>> 16 & 1) == 1; }
    static boolean toss(int value) { return toss(); }
    static void use(int value) {}
    static void risk() { if (toss()) throw new IllegalStateException(); }
    static final class Box {
        int value;
        int get() { return value; }
        void add() { value++; }
        void reset() { value = 0; }
        void addOrFail() { risk(); value++; }
    }";

/// Each with the variable that it reads, the one that it assigns, and whether it changes `box` and may throw.
const SIMPLE: [Simple; 9] = [
    ("a = 1;", None, Some("a"), false, false),
    ("b = a;", Some("a"), Some("b"), false, false),
    ("a++;", Some("a"), Some("a"), false, false),
    ("T.use(b);", Some("b"), None, false, false),
    ("box = new T.Box();", None, Some("box"), false, false),
    ("a = box.get();", Some("box"), Some("a"), false, false),
    ("box.add();", Some("box"), None, true, false),
    (RESET, Some("box"), None, true, false),
    ("box.addOrFail();", Some("box"), None, true, true),
];
const RESET: &str = "box.reset();";

type Simple = (&'static str, Option<&'static str>, Option<&'static str>, bool, bool);

enum Statement {
    Simple(Simple),
    If(&'static str, Block, Block),
    While(&'static str, Block),
    Try(Block, Block),
    Leave(Flow),
}

#[derive(Clone, Copy, PartialEq)]
enum Flow {
    Next,
    Break,
    Return,
    Throw,
}

type Block = Vec<(u64, Statement)>;

/// A variable, the lines of its definition (0 on entry) and its use, and a p-use's outcome.
pub type Pair = (String, u64, u64, Option<bool>);

/// The lines and outcomes of the decisions between a definition and a use.
pub type Turns = Vec<(u64, bool)>;

#[derive(Default)]
pub struct Covered {
    pub pairs: BTreeSet<Pair>,
    pub state_pairs: BTreeSet<Pair>,
    pub paths: BTreeSet<(Pair, Turns)>,
}

pub struct Program {
    pub source: String,
    /// For the method `m<n>`: what each of its calls covers.
    pub calls: Vec<Vec<Covered>>,
}

struct Writer {
    rng: Rng,
    source: String,
    line: u64,
    has_exceptions: bool,
}

impl Program {
    pub fn new(seed: u64, methods: usize, has_exceptions: bool) -> Self {
        let mut writer = Writer { rng: Rng::with_seed(seed), source: String::new(), line: 0, has_exceptions };
        let mut main = String::new();
        let mut calls = Vec::new();
        let mut coin = 0;
        writer.write("class R {");
        for number in 0..methods {
            writer.write(&format!("static void m{number}(int a, int b, T.Box box) {{"));
            let body = writer.block(3, false);
            writer.write("}");
            let count = 1 << writer.rng.u32(..9);
            let call = format!("R.m{number}(0, 0, new Box());");
            writeln!(
                main,
                "for (int i = 0; i < {count}; i++) try {{ {call} }} catch (IllegalStateException it) {{}}"
            )
            .unwrap();
            calls.push((0..count).map(|_| Call::of(&body, &mut coin)).collect());
        }
        let source = format!(
            "{}}}\nclass T {{ {SUPPORT} public static void main(String[] words) {{ {main} }} }}",
            writer.source
        );
        Self { source, calls }
    }

    /// The numbered lines of one.
    pub fn method(&self, number: usize) -> String {
        let lines =
            (1..).zip(self.source.lines()).skip_while(|(_, text)| !text.contains(&format!(" m{number}(")));
        let body = lines.skip(1).take_while(|(_, text)| !text.starts_with("static"));
        body.map(|(line, code)| format!("\n{line} {code}")).collect()
    }
}

impl Writer {
    fn write(&mut self, code: &str) -> u64 {
        writeln!(self.source, "{code}").unwrap();
        self.line += 1;
        self.line
    }

    fn block(&mut self, depth: u32, is_in_loop: bool) -> Block {
        (0..self.rng.u32(1..4)).map(|_| self.statement(depth, is_in_loop)).collect()
    }

    fn statement(&mut self, depth: u32, is_in_loop: bool) -> (u64, Statement) {
        let variable = ["a", "b"][self.rng.usize(..2)];
        match if depth == 0 { 9 } else { self.rng.u32(..10) } {
            kind @ 0..=2 => {
                let line = self.write(&format!("if (T.toss({variable})) {{"));
                let mut then = self.block(depth - 1, is_in_loop);
                let mut otherwise = Block::new();
                if kind == 0 {
                    self.write("} else {");
                    otherwise = self.block(depth - 1, is_in_loop);
                } else if kind == 1 {
                    let (code, flow) =
                        if is_in_loop { ("break;", Flow::Break) } else { ("return;", Flow::Return) };
                    then.push((self.write(code), Statement::Leave(flow)));
                }
                self.write("}");
                (line, Statement::If(variable, then, otherwise))
            }
            3 => {
                let line = self.write(&format!("while (T.toss({variable})) {{"));
                let body = self.block(depth - 1, true);
                self.write("}");
                (line, Statement::While(variable, body))
            }
            4 | 5 if self.has_exceptions => {
                let line = self.write("try {");
                let body = self.block(depth - 1, is_in_loop);
                self.write(&format!("}} catch (IllegalStateException at{line}) {{"));
                let handler = self.block(depth - 1, is_in_loop);
                self.write("}");
                (line, Statement::Try(body, handler))
            }
            _ => {
                let simple = SIMPLE[self.rng.usize(..SIMPLE.len() - usize::from(!self.has_exceptions))];
                (self.write(simple.0), Statement::Simple(simple))
            }
        }
    }
}

/// A variable's latest definition, and what has happened since.
#[derive(Default, Clone)]
struct Latest {
    line: u64,
    lines_run: BTreeSet<u64>,
    turns: Turns,
    /// Whether a line has run twice, or an exception was thrown.
    has_strayed: bool,
}

struct Call<'c> {
    coin: &'c mut u32,
    latest: BTreeMap<&'static str, Latest>,
    /// The line that defined `box` last, if changes count.
    latest_state: u64,
    covered: Covered,
}

impl Call<'_> {
    fn of(body: &Block, coin: &mut u32) -> Covered {
        let latest = ["a", "b", "box"].map(|variable| (variable, Latest::default())).into();
        let mut call = Call { coin, latest, latest_state: 0, covered: Covered::default() };
        call.run(body);
        call.covered
    }

    fn toss(&mut self) -> bool {
        *self.coin = self.coin.wrapping_mul(1103515245).wrapping_add(12345);
        *self.coin >> 16 & 1 == 1
    }

    fn start(&mut self, line: u64) {
        for latest in self.latest.values_mut() {
            latest.has_strayed |= !latest.lines_run.insert(line);
        }
    }

    fn read(&mut self, variable: &str, line: u64, outcome: Option<bool>, is_blind: bool) {
        let latest = &self.latest[variable];
        let pair = (variable.to_owned(), latest.line, line, outcome);
        if !latest.has_strayed {
            self.covered.paths.insert((pair.clone(), latest.turns.clone()));
        }
        let defined = if variable == "box" { self.latest_state } else { latest.line };
        if !is_blind {
            self.covered.state_pairs.insert((variable.to_owned(), defined, line, outcome));
        }
        self.covered.pairs.insert(pair);
    }

    fn decide(&mut self, variable: &str, line: u64) -> bool {
        self.start(line);
        let outcome = self.toss();
        self.read(variable, line, Some(outcome), false);
        for latest in self.latest.values_mut() {
            latest.turns.push((line, outcome));
        }
        outcome
    }

    fn run(&mut self, block: &Block) -> Flow {
        block
            .iter()
            .map(|(line, statement)| self.step(*line, statement))
            .find(|&flow| flow != Flow::Next)
            .unwrap_or(Flow::Next)
    }

    fn step(&mut self, line: u64, statement: &Statement) -> Flow {
        match statement {
            &Statement::Simple((code, read, assigned, changes, may_throw)) => {
                self.start(line);
                if let Some(variable) = read {
                    self.read(variable, line, None, code == RESET);
                }
                if may_throw && self.toss() {
                    for latest in self.latest.values_mut() {
                        latest.has_strayed = true;
                    }
                    return Flow::Throw;
                }
                self.latest.extend(assigned.map(|variable| (variable, Latest { line, ..Latest::default() })));
                if changes || assigned == Some("box") {
                    self.latest_state = line;
                }
                Flow::Next
            }
            Statement::If(variable, then, otherwise) => {
                let chosen = if self.decide(variable, line) { then } else { otherwise };
                self.run(chosen)
            }
            Statement::While(variable, body) => loop {
                match self.decide(variable, line).then(|| self.run(body)) {
                    None | Some(Flow::Break) => return Flow::Next,
                    Some(Flow::Next) => {}
                    Some(flow) => return flow,
                }
            },
            Statement::Try(body, handler) => match self.run(body) {
                Flow::Throw => self.run(handler),
                flow => flow,
            },
            Statement::Leave(flow) => *flow,
        }
    }
}
