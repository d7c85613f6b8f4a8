//! Mocks as samples of interfaces, for a project that has Mockito.

use std::collections::BTreeSet;

use ducat_classfile::{ClassFile, ClassName, display};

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
    /// samples of an interface that the tests mock. Otherwise they serve only one that the subject calls, or that has
    /// no other sample.
    pub(super) fn add_mocks(&mut self, class: TypeId, samples: &mut Vec<Expression>) -> Result<()> {
        let description = self.describe(class)?;
        let Some(mocked) = &self.sample_cache.mocked else { return Ok(()) };
        let is_mocked_by_tests = mocked.contains(self.types().name(class));
        let has_lambdas = matches!(samples.first(), Some(Expression::Lambda(..)));
        if !description.is_interface || !description.is_accessible || description.is_jdk {
            return Ok(());
        }
        let questions = self.questions_to(class);
        if is_mocked_by_tests {
            samples.clear();
        } else if has_lambdas || !samples.is_empty() && questions.is_empty() {
            return Ok(());
        }
        let mut answers = Vec::new();
        for question in questions {
            let result = self.types()[question].declared_result.clone();
            let value = self.samples(&result)?.all.first().cloned();
            answers.extend(value.map(|value| Expression::Answer(question, value.into())));
        }
        let at = samples.len().min(1);
        samples.splice(at..at, [answers, Vec::new()].map(|answers| Expression::Mock(class, answers)));
        Ok(())
    }

    /// The methods of a described interface that give a result, and that the subject's code calls.
    fn questions_to(&self, class: TypeId) -> Vec<OperationId> {
        let types = self.types();
        let mut called = BTreeSet::new();
        for file in self.files_of_subject().into_iter().filter_map(|file| ClassFile::parse(&file.bytes).ok())
        {
            let members = file.pool.iter().filter_map(|(index, _)| file.pool.member(index).ok());
            for member in members.filter(|member| member.owner.dotted() == types.name(class)) {
                called.insert(format!("{}{}", display(member.name), display(member.descriptor)));
            }
        }
        let is_question = |&id: &OperationId| {
            let method = &types[id];
            method.kind == OperationKind::Instance
                && method.result != TypeId::VOID
                && !method.is_of_object
                && called.contains(&format!("{}{}", method.name, method.descriptor))
        };
        types
            .description(class)
            .into_iter()
            .flat_map(|class| &class.operations)
            .copied()
            .filter(is_question)
            .collect()
    }
}
