//! The protocol buffers in `@kotlin.Metadata`, with only the fields that ducat reads.
//!
//! A name or a descriptor is an index into the annotation's strings. The tags from 100 on are the JVM's extensions.

use prost::Message;

#[derive(Message)]
pub(super) struct Class {
    #[prost(uint32, optional, tag = "1")]
    pub flags: Option<u32>,
    #[prost(message, repeated, tag = "9")]
    pub functions: Vec<Function>,
    #[prost(message, repeated, tag = "10")]
    pub properties: Vec<Property>,
}

/// The top level of a file.
#[derive(Message)]
pub(super) struct Package {
    #[prost(message, repeated, tag = "3")]
    pub functions: Vec<Function>,
    #[prost(message, repeated, tag = "4")]
    pub properties: Vec<Property>,
}

#[derive(Message)]
pub(super) struct Function {
    #[prost(uint32, optional, tag = "9")]
    pub flags: Option<u32>,
    #[prost(uint32, tag = "2")]
    pub name: u32,
    #[prost(message, optional, tag = "3")]
    pub result: Option<Type>,
    #[prost(message, optional, tag = "5")]
    pub receiver: Option<Type>,
    #[prost(message, repeated, tag = "6")]
    pub parameters: Vec<Parameter>,
    #[prost(message, optional, tag = "100")]
    pub signature: Option<Signature>,
}

#[derive(Message)]
pub(super) struct Parameter {
    #[prost(uint32, tag = "2")]
    pub name: u32,
    #[prost(message, optional, tag = "3")]
    pub declared: Option<Type>,
}

#[derive(Message)]
pub(super) struct Property {
    #[prost(uint32, tag = "2")]
    pub name: u32,
    #[prost(message, optional, tag = "3")]
    pub declared: Option<Type>,
    #[prost(uint32, tag = "11")]
    pub flags: u32,
    #[prost(message, optional, tag = "100")]
    pub members: Option<PropertyMembers>,
}

#[derive(Message)]
pub(super) struct PropertyMembers {
    #[prost(message, optional, tag = "1")]
    pub field: Option<Signature>,
    #[prost(message, optional, tag = "3")]
    pub getter: Option<Signature>,
    #[prost(message, optional, tag = "4")]
    pub setter: Option<Signature>,
}

/// Each part is left out if it follows from the declaration.
#[derive(Message)]
pub(super) struct Signature {
    #[prost(uint32, optional, tag = "1")]
    pub name: Option<u32>,
    #[prost(uint32, optional, tag = "2")]
    pub descriptor: Option<u32>,
}

#[derive(Message)]
pub(super) struct Type {
    #[prost(message, repeated, tag = "2")]
    pub arguments: Vec<TypeArgument>,
    #[prost(bool, tag = "3")]
    pub is_nullable: bool,
    /// Present in a platform type, which was inferred from Java.
    #[prost(uint32, optional, tag = "4")]
    pub flexibility: Option<u32>,
    /// Absent in a type parameter.
    #[prost(uint32, optional, tag = "6")]
    pub class: Option<u32>,
}

#[derive(Message)]
pub(super) struct TypeArgument {
    /// Absent if the argument has neither `in` nor `out`.
    #[prost(uint32, optional, tag = "1")]
    pub projection: Option<u32>,
    /// Absent in `*`.
    #[prost(message, optional, tag = "2")]
    pub declared: Option<Type>,
}
