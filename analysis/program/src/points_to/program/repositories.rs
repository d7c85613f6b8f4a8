//! Interfaces that a framework implements as the program starts, as Spring Data does with repositories.

use ducat_classfile::{ClassName, ClassNameBuf, access};
use ducat_method::frameworks::{is_implemented_by_container, is_repository_api};

use crate::points_to::ir::{TypeId, Types};

impl Types<'_> {
    /// Whether a class is such an interface of the project. It then stands for its implementation.
    pub fn is_repository(&self, class: TypeId) -> bool {
        let interface = &self[class];
        if !interface.is_project() || !interface.is(access::INTERFACE) {
            return false;
        }
        let extends_api =
            interface.supertypes.iter().any(|&supertype| is_repository_api(self[supertype].name));
        interface.file.is_some_and(|file| is_implemented_by_container(file, extends_api))
    }

    /// The classes that a repository passes calls on to. Each has the name of one of its interfaces, and then `Impl`.
    pub fn fragments_of(&self, repository: TypeId) -> Vec<TypeId> {
        let interfaces =
            self[repository].supertypes.iter().filter(|&&supertype| self[supertype].is_project());
        let names: Vec<_> =
            interfaces.map(|&interface| self[interface].name.simple_name() + "Impl").collect();
        let classes = self.project_classes().iter().copied();
        classes
            .filter(|&class| self[class].is_concrete() && names.contains(&self[class].name.simple_name()))
            .collect()
    }

    /// The classes in the type arguments of a repository's supertypes: its entity, and that entity's key.
    pub fn entities_of(&mut self, repository: TypeId) -> Vec<TypeId> {
        let Some(file) = self[repository].file else { return Vec::new() };
        let signature = file.signature(&file.attributes).unwrap_or_default();
        let names = signature.split(|byte| b"<>;".contains(byte)).filter_map(|part| part.strip_prefix(b"L"));
        let arguments =
            names.map(ClassName::new).filter(|&name| file.supertypes().all(|supertype| supertype != name));
        let arguments: Vec<ClassNameBuf> = arguments.map(ClassName::to_owned).collect();
        arguments.iter().map(|name| self.named(name)).collect()
    }
}
