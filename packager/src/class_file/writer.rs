//! Writes classes whose methods have no branches, and so need no stack maps.

use rustc_hash::FxHashMap;

use super::{CLASS, MAGIC, PUBLIC, STRING, UTF8};

const JAVA_8: u16 = 52;
const FINAL_SUPER: u16 = 0x30;
/// Above what any method written here needs.
const MAX_STACK: u16 = 24;

const INTEGER: u8 = 3;
const FIELD: u8 = 9;
const METHOD: u8 = 10;
const INTERFACE_METHOD: u8 = 11;
const NAME_AND_TYPE: u8 = 12;

#[derive(Default)]
struct Pool {
    bytes: Vec<u8>,
    indexes: FxHashMap<Vec<u8>, u16>,
}

impl Pool {
    fn add(&mut self, tag: u8, parts: &[&[u8]]) -> [u8; 2] {
        let next = self.indexes.len() as u16 + 1;
        let index = self.indexes.entry([&[tag][..], &parts.concat()].concat()).or_insert_with_key(|constant| {
            self.bytes.extend(constant);
            next
        });
        index.to_be_bytes()
    }

    fn text(&mut self, text: &str) -> [u8; 2] {
        self.add(UTF8, &[&(text.len() as u16).to_be_bytes(), text.as_bytes()])
    }

    fn named(&mut self, tag: u8, name: &str) -> [u8; 2] {
        let name = self.text(name);
        self.add(tag, &[&name])
    }

    fn member(&mut self, tag: u8, class: &str, name: &str, descriptor: &str) -> [u8; 2] {
        let (class, name, descriptor) = (self.named(CLASS, class), self.text(name), self.text(descriptor));
        let name_and_type = self.add(NAME_AND_TYPE, &[&name, &descriptor]);
        self.add(tag, &[&class, &name_and_type])
    }
}

pub struct ClassWriter {
    pool: Pool,
    header: Vec<u8>,
    methods: Vec<Vec<u8>>,
}

impl ClassWriter {
    /// A final class with a public constructor.
    pub fn new(name: &str, interfaces: &[&str]) -> Self {
        let mut pool = Pool::default();
        let mut header =
            vec![FINAL_SUPER.to_be_bytes(), pool.named(CLASS, name), pool.named(CLASS, "java/lang/Object")];
        header.push((interfaces.len() as u16).to_be_bytes());
        header.extend(interfaces.iter().map(|interface| pool.named(CLASS, interface)));
        let mut class = Self { pool, header: header.concat(), methods: Vec::new() };
        class.method(PUBLIC, "<init>", "()V", |code| {
            code.bytes.push(0x2a); // aload_0
            code.call(0xb7, METHOD, "java/lang/Object", "<init>", "()V"); // invokespecial
        });
        class
    }

    /// A method with no parameters. `body` leaves its result on the stack.
    pub fn method(&mut self, flags: u16, name: &str, descriptor: &str, body: impl FnOnce(&mut Code<'_>)) {
        let mut code = Code { pool: &mut self.pool, bytes: Vec::new() };
        body(&mut code);
        let mut code = code.bytes;
        code.push(match descriptor {
            "()V" => 0xb1, // return
            "()Z" => 0xac, // ireturn
            _ => 0xb0,     // areturn
        });
        let (one, length) = (1u16.to_be_bytes(), code.len() as u32);
        let head = [flags.to_be_bytes(), self.pool.text(name), self.pool.text(descriptor), one, self.pool.text("Code")];
        let sizes = [&(length + 12).to_be_bytes()[..], &MAX_STACK.to_be_bytes(), &one, &length.to_be_bytes()];
        let no_handlers_or_attributes = vec![0; 4];
        self.methods.push([head.concat(), sizes.concat(), code, no_handlers_or_attributes].concat());
    }

    pub fn finish(self) -> Vec<u8> {
        let none = [0, 0];
        let constant_count = (self.pool.indexes.len() as u16 + 1).to_be_bytes();
        let start = [&MAGIC[..], &none, &JAVA_8.to_be_bytes(), &constant_count, &self.pool.bytes, &self.header];
        let members = [&none[..], &(self.methods.len() as u16).to_be_bytes(), &self.methods.concat(), &none];
        [start.concat(), members.concat()].concat()
    }
}

pub struct Code<'a> {
    pool: &'a mut Pool,
    bytes: Vec<u8>,
}

impl Code<'_> {
    fn with_operand(&mut self, opcode: u8, operand: [u8; 2]) {
        self.bytes.extend([opcode, operand[0], operand[1]]);
    }

    fn call(&mut self, opcode: u8, tag: u8, class: &str, name: &str, descriptor: &str) {
        let member = self.pool.member(tag, class, name, descriptor);
        self.with_operand(opcode, member);
    }

    pub fn null(&mut self) {
        self.bytes.push(0x01); // aconst_null
    }

    pub fn int(&mut self, value: i32) {
        match i16::try_from(value) {
            Ok(short) => self.with_operand(0x11, short.to_be_bytes()), // sipush
            Err(_) => {
                let constant = self.pool.add(INTEGER, &[&value.to_be_bytes()]);
                self.with_operand(0x13, constant); // ldc_w
            }
        }
    }

    pub fn string(&mut self, text: &str) {
        let constant = self.pool.named(STRING, text);
        self.with_operand(0x13, constant); // ldc_w
    }

    pub fn enum_constant(&mut self, class: &str, name: &str) {
        self.call(0xb2, FIELD, class, name, &format!("L{class};")); // getstatic
    }

    pub fn call_static(&mut self, class: &str, name: &str, descriptor: &str) {
        self.call(0xb8, METHOD, class, name, descriptor); // invokestatic
    }

    pub fn call_static_of_interface(&mut self, interface: &str, name: &str, descriptor: &str) {
        self.call(0xb8, INTERFACE_METHOD, interface, name, descriptor); // invokestatic
    }

    pub fn call_virtual(&mut self, class: &str, name: &str, descriptor: &str) {
        self.call(0xb6, METHOD, class, name, descriptor); // invokevirtual
    }

    pub fn construct(&mut self, class: &str, descriptor: &str, arguments: impl FnOnce(&mut Self)) {
        let constant = self.pool.named(CLASS, class);
        self.with_operand(0xbb, constant); // new
        self.bytes.push(0x59); // dup
        arguments(self);
        self.call(0xb7, METHOD, class, "<init>", descriptor); // invokespecial
    }

    pub fn byte_array(&mut self, bytes: &[u8]) {
        self.int(bytes.len() as i32);
        self.bytes.extend([0xbc, 8]); // newarray byte
        for (index, &byte) in bytes.iter().enumerate() {
            self.bytes.push(0x59); // dup
            self.int(index as i32);
            self.bytes.extend([0x10, byte, 0x54]); // bipush, bastore
        }
    }

    pub fn array<T>(&mut self, class: &str, items: &[T], mut element: impl FnMut(&mut Self, &T)) {
        self.int(items.len() as i32);
        let constant = self.pool.named(CLASS, class);
        self.with_operand(0xbd, constant); // anewarray
        for (index, item) in items.iter().enumerate() {
            self.bytes.push(0x59); // dup
            self.int(index as i32);
            element(self, item);
            self.bytes.push(0x53); // aastore
        }
    }
}
