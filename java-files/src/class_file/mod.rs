//! Class files, as chapter 4 of the JVM specification describes them.
//!
//! Class names have `/` between their parts, except in [`ModuleInfo`].

mod code;
mod constant_pool;
mod format;

pub mod module_info;
mod reader;
mod shrink;
pub mod tag;
mod writer;

pub use code::Code;
pub use format::{ABSTRACT, FINAL, PRIVATE, PROTECTED, PUBLIC, STATIC, SYNTHETIC};

pub use module_info::ModuleInfo;
pub use reader::{Attribute, Body, ClassFile, Member, MemberRef};
pub use shrink::shrink;
pub use writer::ClassWriter;

pub use crate::byte_reader::Reader;
