//! Finds the name in the source for each read of a variable or a field.

use ducat_classfile::opcode::{GETFIELD, GETSTATIC};
use ducat_classfile::{Label, display};
use ducat_method::Flow;
use ducat_method::alignment::{Alignment, Place};
use ducat_syntax::{Access, Mention, Qualifier, Syntax};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::SourceOrder;
use crate::groups::{self, Group, MAX_CANDIDATES};
use crate::reach::{Body, Reach};

pub(crate) struct Matcher<'s> {
    syntax: &'s Syntax,
    reach: &'s Reach,
    /// Those that read, in the order in which they do.
    mentions: Vec<Mention<'s>>,
    /// Their positions, by statement and name.
    index: FxHashMap<(usize, &'s str), Vec<usize>>,
}

struct Read {
    at: Label,
    line: u16,
    name: String,
    is_local: bool,
}

impl<'s> Matcher<'s> {
    pub fn new(syntax: &'s Syntax, reach: &'s Reach) -> Self {
        let mut mentions = syntax.mentions();
        mentions.retain(|mention| mention.role.does(Access::Read));
        mentions.sort_by_key(|mention| mention.order);
        let mut index = FxHashMap::<_, Vec<_>>::default();
        for (position, mention) in mentions.iter().enumerate() {
            if let Some(statement) = reach.statement_at(mention.span.start) {
                index.entry((statement, mention.name)).or_default().push(position);
            }
        }
        Self { syntax, reach, mentions, index }
    }

    pub fn add_places(&self, flow: &Flow, order: &SourceOrder, alignment: &mut Alignment) {
        let body = Body::of(flow);
        let mut reads = reads_of(flow);
        reads.sort_by_key(|read| order.key(read.at));
        let candidates: Vec<_> = reads.iter().map(|read| self.candidates(read, body)).collect();
        for group in groups::of(&candidates) {
            let Some(mut mentions) = self.choose(&group, body) else { continue };
            let mut members: Vec<_> = group.instructions.iter().map(|&read| &reads[read]).collect();
            // Where the compiler has given each read its own line, that says more than the order.
            let mut lines = [
                Vec::from_iter(members.iter().map(|read| u32::from(read.line))),
                Vec::from_iter(mentions.iter().map(|mention| mention.line)),
            ];
            lines[0].sort_unstable();
            lines[1].sort_unstable();
            if lines[0] == lines[1] {
                members.sort_by_key(|read| read.line);
                mentions.sort_by_key(|mention| mention.line);
            }
            for (read, mention) in members.into_iter().zip(mentions) {
                if let Ok(line) = mention.line.try_into() {
                    let place = Place { line, column: self.syntax.column_at(mention.span.start) };
                    alignment.add_read(flow.method.index, flow.method.offset(read.at), place);
                }
            }
        }
    }

    fn candidates(&self, read: &Read, body: Body) -> Vec<usize> {
        let statements = self.reach.statements_on(read.line).iter();
        let named =
            statements.filter_map(|&statement| self.index.get(&(statement, read.name.as_str()))).flatten();
        if named.clone().nth(MAX_CANDIDATES).is_some() {
            return Vec::new();
        }
        let fits = |&position: &usize| {
            let mention = &self.mentions[position];
            // A method reads the locals that it hands to a lambda.
            let may_capture = read.is_local && body == Body::Method;
            (!read.is_local || mention.qualifier == Qualifier::None)
                && (may_capture || body.may_have(read.line, mention.lambda.as_ref()))
        };
        named.copied().filter(fits).collect()
    }

    /// As many of a group's candidates as it has reads. A lambda among them may be inlined, which gives all its reads,
    /// or capture the variable, which gives one, or do neither.
    fn choose(&self, group: &Group, body: Body) -> Option<Vec<&Mention<'s>>> {
        let all: Vec<_> = group.candidates.iter().map(|&position| &self.mentions[position]).collect();
        let mut choices = Vec::new();
        if body != Body::Lambda {
            let mut seen = FxHashSet::default();
            let is_first =
                |mention: &&Mention| mention.lambda.as_ref().is_none_or(|lambda| seen.insert(lambda.start));
            choices.push(all.iter().copied().filter(is_first).collect());
            choices.push(all.iter().copied().filter(|mention| mention.lambda.is_none()).collect());
        }
        if body != Body::Method {
            choices.push(all);
        }
        choices.into_iter().find(|choice| choice.len() == group.instructions.len())
    }
}

/// The uses of a method, and its reads of other objects' fields, which class scope has.
fn reads_of(flow: &Flow) -> Vec<Read> {
    let method = &flow.method;
    let mut reads = Vec::new();
    for at in method.labels() {
        let is_field = matches!(method.instructions()[at].opcode, GETFIELD | GETSTATIC);
        let name = match flow.use_at(at) {
            Some(read) => flow.variables[flow.uses[read].variable].name.rsplit('.').next().map(String::from),
            None if is_field => method.member_at(at).map(|field| display(field.name).into()),
            None => None,
        };
        if let Some(name) = name.filter(|_| flow.is_own(at) && flow.first_copy(at) == at) {
            let is_local = method.instructions()[at].slot().is_some();
            reads.push(Read { at, line: method.lines[at], name, is_local });
        }
    }
    reads
}
