//! Writes the instructions of one method, as chapter 6 of the JVM specification describes them.

use super::constant_pool::ConstantPool;
use super::tag;

const ACONST_NULL: u8 = 0x01;
const BIPUSH: u8 = 0x10;
const SIPUSH: u8 = 0x11;
const LDC_W: u8 = 0x13;
const ALOAD_0: u8 = 0x2a;
const AASTORE: u8 = 0x53;
const BASTORE: u8 = 0x54;
const DUP: u8 = 0x59;
const IRETURN: u8 = 0xac;
const ARETURN: u8 = 0xb0;
const RETURN: u8 = 0xb1;
const GETSTATIC: u8 = 0xb2;
const INVOKEVIRTUAL: u8 = 0xb6;
const INVOKESPECIAL: u8 = 0xb7;
const INVOKESTATIC: u8 = 0xb8;
const NEW: u8 = 0xbb;
const NEWARRAY: u8 = 0xbc;
const ANEWARRAY: u8 = 0xbd;

/// The operand of `NEWARRAY` that asks for an array of bytes.
const BYTE_ARRAY_TYPE: u8 = 8;

/// Each public method appends instructions that leave one value on the stack. A call first takes its arguments
/// from there.
pub struct Code<'a> {
    pool: &'a mut ConstantPool,
    bytes: Vec<u8>,
}

impl<'a> Code<'a> {
    pub(super) fn new(pool: &'a mut ConstantPool) -> Self {
        Self { pool, bytes: Vec::new() }
    }

    pub fn null(&mut self) {
        self.bytes.push(ACONST_NULL);
    }

    pub fn boolean(&mut self, value: bool) {
        self.int(value.into());
    }

    pub fn int(&mut self, value: i32) {
        if let Ok(short) = i16::try_from(value) {
            self.instruction(SIPUSH, short.cast_unsigned());
        } else {
            let constant = self.pool.integer(value);
            self.instruction(LDC_W, constant);
        }
    }

    pub fn string(&mut self, text: &str) {
        let constant = self.pool.string(text);
        self.instruction(LDC_W, constant);
    }

    pub fn enum_constant(&mut self, class: &str, name: &str) {
        self.use_member(GETSTATIC, tag::FIELD_REF, class, name, &format!("L{class};"));
    }

    pub fn call_static(&mut self, class: &str, name: &str, descriptor: &str) {
        self.use_member(INVOKESTATIC, tag::METHOD_REF, class, name, descriptor);
    }

    pub fn call_static_of_interface(&mut self, interface: &str, name: &str, descriptor: &str) {
        self.use_member(INVOKESTATIC, tag::INTERFACE_METHOD_REF, interface, name, descriptor);
    }

    pub fn call_virtual(&mut self, class: &str, name: &str, descriptor: &str) {
        self.use_member(INVOKEVIRTUAL, tag::METHOD_REF, class, name, descriptor);
    }

    /// Makes an object with the constructor that `descriptor` describes.
    pub fn construct(&mut self, class: &str, descriptor: &str, push_arguments: impl FnOnce(&mut Self)) {
        let constant = self.pool.class(class);
        self.instruction(NEW, constant);
        self.bytes.push(DUP);
        push_arguments(self);
        self.use_member(INVOKESPECIAL, tag::METHOD_REF, class, "<init>", descriptor);
    }

    pub fn byte_array(&mut self, bytes: &[u8]) {
        self.int(bytes.len() as i32);
        self.bytes.extend([NEWARRAY, BYTE_ARRAY_TYPE]);
        for (index, &byte) in bytes.iter().enumerate() {
            self.bytes.push(DUP);
            self.int(index as i32);
            self.bytes.extend([BIPUSH, byte, BASTORE]);
        }
    }

    /// Makes an array of `class` with one element for each item.
    pub fn array<T>(&mut self, class: &str, items: &[T], mut push_element: impl FnMut(&mut Self, &T)) {
        self.array_of_nulls(class, items.len());
        for (index, item) in items.iter().enumerate() {
            self.bytes.push(DUP);
            self.int(index as i32);
            push_element(self, item);
            self.bytes.push(AASTORE);
        }
    }

    pub fn array_of_nulls(&mut self, class: &str, length: usize) {
        self.int(length as i32);
        let constant = self.pool.class(class);
        self.instruction(ANEWARRAY, constant);
    }

    /// Appends what a constructor does first: `super()`.
    pub(super) fn call_super_constructor(&mut self, super_class: &str) {
        self.bytes.push(ALOAD_0);
        self.use_member(INVOKESPECIAL, tag::METHOD_REF, super_class, "<init>", "()V");
    }

    /// Ends a method with this descriptor, and returns all of its instructions.
    pub(super) fn finish(mut self, descriptor: &str) -> Vec<u8> {
        self.bytes.push(match descriptor {
            "()V" => RETURN,
            "()Z" => IRETURN,
            _ => ARETURN,
        });
        self.bytes
    }

    fn use_member(&mut self, opcode: u8, tag: u8, class: &str, name: &str, descriptor: &str) {
        let member = self.pool.member(tag, class, name, descriptor);
        self.instruction(opcode, member);
    }

    fn instruction(&mut self, opcode: u8, operand: u16) {
        self.bytes.push(opcode);
        self.bytes.extend(operand.to_be_bytes());
    }
}
