//! `null` as a sample, for a parameter that its method compares with that.

use ducat_classfile::opcode::{ALOAD, IFNONNULL, IFNULL};
use ducat_classfile::{ClassFile, Code, descriptor};

use crate::expression::Expression;
use crate::types::Operation;
use crate::{Explorer, Result};

impl Explorer {
    /// Copies of a call, each with `null` for one such parameter.
    pub(crate) fn with_tested_nulls(&mut self, call: &Expression) -> Result<Vec<Expression>> {
        let Some(method) = call.operation().map(|id| self.types()[id].clone()) else { return Ok(Vec::new()) };
        let tested = self.slots_tested_for_null(&method).unwrap_or_default();
        let mut slot = method.first_parameter() as u16;
        let mut copies = Vec::new();
        let declared = descriptor::parameters(method.descriptor.as_bytes());
        for (position, declared) in (method.first_parameter()..method.operands.len()).zip(declared) {
            let is_given = self.samples(&method.operands[position])?.is_given;
            if tested.contains(&slot) && !is_given && call.parts()[position] != Expression::Null {
                let mut copy = call.clone();
                copy.parts_mut()[position] = Expression::Null;
                copies.push(copy);
            }
            slot += descriptor::slots(declared);
        }
        Ok(copies)
    }

    fn slots_tested_for_null(&self, method: &Operation) -> Option<Vec<u16>> {
        let file = self.subject.files.iter().find(|file| file.name == self.types().name(method.declarer))?;
        let class = ClassFile::parse(&file.bytes).ok()?;
        let code =
            Code::of(&class, class.method(method.name.as_bytes(), method.descriptor.as_bytes())?).ok()??;
        let pairs = code.instructions.windows(2);
        let tests =
            pairs.filter(|pair| pair[0].opcode == ALOAD && matches!(pair[1].opcode, IFNULL | IFNONNULL));
        Some(tests.filter_map(|pair| pair[0].slot()).collect())
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::explorer_of;
    use crate::types::TypeId;

    #[test]
    fn only_a_parameter_that_is_compared_with_null_gets_it() {
        let mut explorer = explorer_of("app.Form", &[]).unwrap();
        let [call, expected] = [r#""b""#, "null"].map(|unit| {
            let text = format!(r#"new app.Form().label(1, "a", {unit})"#);
            explorer.parse(&text, TypeId::OBJECT).unwrap().unwrap()
        });
        assert_eq!(explorer.with_tested_nulls(&call).unwrap(), [expected]);
    }
}
