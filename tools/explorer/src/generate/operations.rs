//! What a generated test may call.

use std::rc::Rc;

use ducat_classfile::{ClassFile, package_of};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::expression::Expression;
use crate::java::COPIES;
use crate::types::{Operation, OperationId, OperationKind, TypeId};
use crate::{Error, Explorer, Result};

const SERIAL_METHODS: [&[u8]; 5] =
    [b"readObject", b"writeObject", b"readResolve", b"writeReplace", b"readExternal"];

/// The methods of `Object` itself that are worth a call.
const OF_OBJECT: [&str; 3] = ["equals", "hashCode", "toString"];

/// The calls that make the subject. A class of static methods needs none.
pub fn creations(explorer: &mut Explorer) -> Result<Vec<Expression>> {
    let description = explorer.describe(explorer.class)?;
    let needs_object = description.operations.iter().any(|&id| {
        let operation = &explorer.types()[id];
        operation.kind == OperationKind::Instance
            && operation.is_accessible
            && !operation.is_of_object
            && explorer.is_of_project(operation.declarer)
    });
    if !needs_object && description.is_accessible {
        return Ok(Vec::new());
    }
    match explorer.creations() {
        // A sealed class or an interface has its objects in the classes in it.
        Err(Error::Unusable(_)) if description.lacks_plain_new && !without_receiver(explorer)?.is_empty() => {
            Ok(Vec::new())
        }
        creations => creations,
    }
}

pub struct Operations {
    /// The constructors and static methods of the subject and of the classes in it.
    pub without_receiver: Vec<OperationId>,
    /// The method that copies an object by serialising it. Present if the subject has its own code for that.
    pub round_trip: Option<OperationId>,
    methods: FxHashMap<TypeId, Rc<[OperationId]>>,
}

impl Operations {
    pub fn of(explorer: &mut Explorer) -> Result<Self> {
        Ok(Self {
            without_receiver: without_receiver(explorer)?,
            round_trip: round_trip(explorer)?,
            methods: FxHashMap::default(),
        })
    }

    /// What a test can call on an object of a class.
    pub fn methods_of(&mut self, class: TypeId, explorer: &mut Explorer) -> Result<Rc<[OperationId]>> {
        if let Some(known) = self.methods.get(&class) {
            return Ok(known.clone());
        }
        // Of the JDK's types, only the interfaces of collections count, as the views and iterators of the subject.
        let is_of_interest = explorer.is_of_project(class)
            || package_of(explorer.types().name(class)) == "java.util"
                && explorer.describe(class)?.lacks_plain_new;
        let methods = if is_of_interest { instance_methods(class, explorer)? } else { Vec::new() };
        Ok(self.methods.entry(class).or_insert(methods.into()).clone())
    }
}

fn without_receiver(explorer: &mut Explorer) -> Result<Vec<OperationId>> {
    let mut found = Vec::new();
    for name in explorer.nest() {
        let class = explorer.describe_named(&name)?;
        let is_wanted = |operation: &Operation| match operation.kind {
            OperationKind::Constructor => !class.lacks_plain_new,
            // A program's start says nothing of one flow.
            OperationKind::Static => operation.name != "main",
            OperationKind::Instance | OperationKind::Constant | OperationKind::Injection => false,
        };
        for &id in &class.operations {
            let operation = &explorer.types()[id];
            if class.is_accessible && operation.is_accessible && is_wanted(operation) {
                found.push(id);
            }
        }
    }
    Ok(found)
}

fn round_trip(explorer: &mut Explorer) -> Result<Option<OperationId>> {
    let serialises = explorer
        .files_of_subject()
        .into_iter()
        .filter_map(|file| ClassFile::parse(&file.bytes).ok())
        .any(|class| class.methods.iter().any(|method| SERIAL_METHODS.contains(&method.name)));
    if !serialises {
        return Ok(None);
    }
    let copies = explorer.describe_named(COPIES)?;
    Ok(copies.operations.iter().copied().find(|&id| explorer.types()[id].kind == OperationKind::Static))
}

/// An object of a class that a test cannot name is called through those of its supertypes that it can.
fn instance_methods(class: TypeId, explorer: &mut Explorer) -> Result<Vec<OperationId>> {
    let mut methods = Vec::new();
    let mut signatures = FxHashSet::default();
    for &ancestor in &explorer.describe(class)?.ancestors {
        let description = explorer.describe(ancestor)?;
        if !description.is_accessible {
            continue;
        }
        for &id in &description.operations {
            let operation = &explorer.types()[id];
            let is_worth_a_call = operation.declarer != TypeId::OBJECT
                || ancestor == TypeId::OBJECT && OF_OBJECT.contains(&operation.name.as_str());
            if operation.kind == OperationKind::Instance
                && operation.is_accessible
                && is_worth_a_call
                && signatures.insert((operation.name.clone(), operation.parameters().to_vec()))
            {
                methods.push(id);
            }
        }
        // Its description has the inherited methods too.
        if ancestor == class {
            break;
        }
    }
    Ok(methods)
}
