//! Rapid type analysis (Bacon and Sweeney): a variable may hold any object that reachable code creates.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::ir::{Call, Callee, Message, MessageId, MethodId, Query, Statement, TypeId};
use super::program::Program;
use crate::budget::{Limit, Meter};

#[derive(Default)]
pub(crate) struct RapidTypeAnalysis {
    pub reached: FxHashSet<MethodId>,
    pub created: BTreeSet<TypeId>,
    /// The messages that reachable code sends, by the declared type of their receivers.
    sent: FxHashMap<TypeId, BTreeSet<MessageId>>,
    work_list: Vec<MethodId>,
}

impl RapidTypeAnalysis {
    pub fn run(program: &mut Program, entry_points: &[MethodId], meter: &Meter) -> Result<Self, Limit> {
        let mut analysis = Self::default();
        for &method in entry_points {
            analysis.reach(method);
        }
        while let Some(method) = analysis.work_list.pop() {
            meter.check()?;
            for statement in &program.body(method).statements {
                match *statement {
                    Statement::New { class, .. } => analysis.create(program, class),
                    Statement::Call(Call { callee: Callee::Direct(callee), .. }) => analysis.reach(callee),
                    Statement::Call(Call { callee: Callee::Virtual(message), .. }) => {
                        analysis.send(program, message)
                    }
                    _ => {}
                }
            }
        }
        Ok(analysis)
    }

    fn reach(&mut self, method: MethodId) {
        if self.reached.insert(method) {
            self.work_list.push(method);
        }
    }

    fn dispatch(&mut self, program: &mut Program, class: TypeId, message: MessageId) {
        if let Some(method) = program.dispatch(class, message) {
            self.reach(method);
        }
    }

    /// A new class gets each message that has been sent to one of its supertypes.
    fn create(&mut self, program: &mut Program, class: TypeId) {
        if !self.created.insert(class) {
            return;
        }
        let mut messages = Vec::new();
        for (&owner, sent) in &self.sent {
            if program.types.narrow(class, owner).is_some() {
                messages.extend(sent);
            }
        }
        for message in messages {
            self.dispatch(program, class, message);
        }
    }

    /// A new message goes to each class that has been created and can receive it.
    fn send(&mut self, program: &mut Program, message: MessageId) {
        let owner = match program.messages[message] {
            // There is one of these for each class, too many to put to every type.
            Message::Query(Query::Named(..)) => program.types.jdk("java/lang/String"),
            other => other.owner(),
        };
        if !self.sent.entry(owner).or_default().insert(message) {
            return;
        }
        let created = self.created.iter().copied();
        let receivers: Vec<_> =
            created.filter(|&class| program.types.narrow(class, owner).is_some()).collect();
        for class in receivers {
            self.dispatch(program, class, message);
        }
    }
}
