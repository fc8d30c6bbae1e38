//! Writes classes whose methods have no branches, and so need no stack maps.

use super::code::Code;
use super::constant_pool::ConstantPool;
use super::format::{FINAL, MAGIC, MAJOR_VERSION_OFFSET, PUBLIC, SUPER};

const JAVA_RELEASE: u16 = 8;
const OBJECT: &str = "java/lang/Object";
/// The writer does not work out how deep a method's stack gets, so no method may need more than this.
const MAX_STACK: u16 = 24;
/// A method has no parameters and no variables, so its only local is `this`.
const MAX_LOCALS: u16 = 1;
/// A list with nothing in it is just its count.
const EMPTY_LIST: [u8; 2] = [0, 0];

/// A final class that extends `Object`, and has a public constructor and no fields.
pub struct ClassWriter {
    pool: ConstantPool,
    /// The class's flags, name, superclass and interfaces.
    declaration: Vec<u8>,
    method_count: u16,
    methods: Vec<u8>,
}

impl ClassWriter {
    pub fn new(name: &str, interfaces: &[&str]) -> Self {
        let mut pool = ConstantPool::default();
        let mut declaration = Vec::new();
        declaration.extend((FINAL | SUPER).to_be_bytes());
        declaration.extend(pool.class(name).to_be_bytes());
        declaration.extend(pool.class(OBJECT).to_be_bytes());
        declaration.extend((interfaces.len() as u16).to_be_bytes());
        for interface in interfaces {
            declaration.extend(pool.class(interface).to_be_bytes());
        }

        let mut class = Self { pool, declaration, method_count: 0, methods: Vec::new() };
        class.method(PUBLIC, "<init>", "()V", |code| code.call_super_constructor(OBJECT));
        class
    }

    /// Adds a method that has no parameters, and returns nothing, a `boolean` or an object.
    /// `write_body` leaves that result on the stack.
    pub fn method(&mut self, flags: u16, name: &str, descriptor: &str, write_body: impl FnOnce(&mut Code<'_>)) {
        let mut code = Code::new(&mut self.pool);
        write_body(&mut code);
        let attribute = code_attribute(&code.finish(descriptor));
        let attribute_count: u16 = 1;

        self.method_count += 1;
        self.methods.extend(flags.to_be_bytes());
        self.methods.extend(self.pool.text(name).to_be_bytes());
        self.methods.extend(self.pool.text(descriptor).to_be_bytes());
        self.methods.extend(attribute_count.to_be_bytes());
        self.methods.extend(self.pool.text("Code").to_be_bytes());
        self.methods.extend((attribute.len() as u32).to_be_bytes());
        self.methods.extend(attribute);
    }

    /// Returns the class file.
    pub fn finish(self) -> Vec<u8> {
        let minor_version: u16 = 0;
        let major_version = JAVA_RELEASE + MAJOR_VERSION_OFFSET;

        let mut file = MAGIC.to_vec();
        file.extend(minor_version.to_be_bytes());
        file.extend(major_version.to_be_bytes());
        self.pool.write(&mut file);
        file.extend(self.declaration);
        file.extend(EMPTY_LIST); // The class has no fields.
        file.extend(self.method_count.to_be_bytes());
        file.extend(self.methods);
        file.extend(EMPTY_LIST); // The class has no attributes.
        file
    }
}

/// Returns the body of a method's `Code` attribute.
fn code_attribute(instructions: &[u8]) -> Vec<u8> {
    let mut body = Vec::new();
    body.extend(MAX_STACK.to_be_bytes());
    body.extend(MAX_LOCALS.to_be_bytes());
    body.extend((instructions.len() as u32).to_be_bytes());
    body.extend(instructions);
    body.extend(EMPTY_LIST); // The code has no exception handlers.
    body.extend(EMPTY_LIST); // The code has no attributes of its own.
    body
}
