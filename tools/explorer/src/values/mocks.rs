//! Mocks as samples, for a project that has Mockito.

use std::collections::BTreeMap;

use ducat_classfile::opcode::CHECKCAST;
use ducat_classfile::{ClassFile, ClassName, Code, MemberRef, display};

use crate::expression::Expression;
use crate::java::MOCKITO;
use crate::subject::is_annotated;
use crate::types::{OperationId, OperationKind, TypeId};
use crate::{Explorer, Result};

const MOCK_ANNOTATIONS: [&str; 4] = ["Mock", "MockBean", "MockitoBean", "InjectMock"];

impl Explorer {
    /// It does nothing unless Mockito is on the class path.
    pub(crate) fn allow_mocks(&mut self) -> Result<()> {
        if self.describe_named(MOCKITO)?.problem.is_some() {
            return Ok(());
        }
        let mocked = self.sample_cache.mocked.get_or_insert_default();
        for class in self.subject.test_files.iter().filter_map(|file| ClassFile::parse(&file.bytes).ok()) {
            let fields = class.fields.iter().filter(|field| is_annotated(&class, field, &MOCK_ANNOTATIONS));
            mocked.extend(
                fields
                    .filter_map(|field| ClassName::from_descriptor(field.descriptor))
                    .map(ClassName::dotted),
            );
        }
        Ok(())
    }

    /// Adds a mock that answers all that the subject asks, and one that answers nothing. They replace the other
    /// samples of a type that the tests mock. Otherwise they serve only an interface that the subject calls, or a type
    /// that has no other sample.
    pub(super) fn add_mocks(&mut self, class: TypeId, samples: &mut Vec<Expression>) -> Result<()> {
        if !self.can_mock(class)? {
            return Ok(());
        }
        let is_mocked_by_tests =
            self.sample_cache.mocked.iter().any(|mocked| mocked.contains(self.types().name(class)));
        let has_lambdas = matches!(samples.first(), Some(Expression::Lambda(..)));
        let is_asked = self.describe(class)?.is_interface && !self.questions_to(class).is_empty();
        if is_mocked_by_tests {
            samples.clear();
        } else if has_lambdas || !samples.is_empty() && !is_asked {
            return Ok(());
        }
        let at = samples.len().min(1);
        samples.splice(at..at, [self.mock_with_answers(class)?, Expression::Mock(class, Vec::new())]);
        Ok(())
    }

    /// A mock that answers all that the subject asks, if there can be one.
    pub(super) fn answering_mock(&mut self, class: TypeId) -> Result<Option<Expression>> {
        if !self.can_mock(class)? || self.is_nested_too_deep(class) {
            return Ok(None);
        }
        self.sample_cache.in_progress.push(class);
        let mock = self.mock_with_answers(class);
        self.sample_cache.in_progress.pop();
        mock.map(Some)
    }

    /// A class of the project is mocked only if its tests do so too, since a mock would hide its code.
    fn can_mock(&mut self, class: TypeId) -> Result<bool> {
        let description = self.describe(class)?;
        let Some(mocked) = &self.sample_cache.mocked else { return Ok(false) };
        let name = self.types().name(class);
        let is_fit_class = !description.is_final && (!self.is_of_project(class) || mocked.contains(name));
        let is_of_platform =
            description.is_jdk && !name.starts_with("javax.sql.") && !name.starts_with("java.sql.")
                || name.starts_with("kotlin");
        Ok(description.is_accessible && !is_of_platform && (description.is_interface || is_fit_class))
    }

    fn mock_with_answers(&mut self, class: TypeId) -> Result<Expression> {
        let mut answers = Vec::new();
        for Question { method, cast } in self.questions_to(class) {
            let mut result = self.types()[method].declared_result.clone();
            if let Some(cast) = cast.filter(|_| result.class == TypeId::OBJECT) {
                result = self.executor.types.id(&cast).into();
            }
            let value = match self.samples(&result)?.all.first() {
                // As in a chain of calls on a query.
                None if result.class == class => Some(Expression::Itself),
                value => value.cloned(),
            };
            answers.extend(value.map(|value| Expression::Answer(method, value.into())));
        }
        Ok(Expression::Mock(class, answers))
    }

    /// The methods of a described type that give a result, and that the subject's code calls.
    fn questions_to(&self, class: TypeId) -> Vec<Question> {
        let types = self.types();
        let mut called = BTreeMap::new();
        for file in self.files_of_subject().into_iter().filter_map(|file| ClassFile::parse(&file.bytes).ok())
        {
            let members = file.pool.iter().filter_map(|(index, _)| file.pool.member(index).ok());
            for member in members.filter(|member| member.owner.dotted() == types.name(class)) {
                let signature = format!("{}{}", display(member.name), display(member.descriptor));
                called.entry(signature).or_insert_with(|| cast_after(&file, member));
            }
        }
        let question = |&id: &OperationId| {
            let method = &types[id];
            let cast = called.get(&format!("{}{}", method.name, method.descriptor))?.clone();
            let is_question = method.kind == OperationKind::Instance
                && method.result != TypeId::VOID
                && !method.is_of_object
                && !method.is_mangled();
            is_question.then_some(Question { method: id, cast })
        };
        types
            .description(class)
            .into_iter()
            .flat_map(|class| &class.operations)
            .filter_map(question)
            .collect()
    }
}

struct Question {
    method: OperationId,
    /// The class that the subject takes the result for, if it casts that.
    cast: Option<String>,
}

/// The class to which some call of a method has its result cast.
fn cast_after(class: &ClassFile, callee: MemberRef) -> Option<String> {
    class.methods.iter().filter_map(|method| Code::of(class, method).ok()?).find_map(|code| {
        code.instructions.windows(2).filter(|pair| pair[1].opcode == CHECKCAST).find_map(|pair| {
            class.pool.member(pair[0].constant_index()?).ok().filter(|&member| member == callee)?;
            let name = class.pool.class_name(pair[1].constant_index()?).ok()?;
            (!name.is_array()).then(|| name.dotted())
        })
    })
}
