//! The constant pool of a class that is being written.

use rustc_hash::FxHashMap;

use super::tag;

/// Each method adds a constant unless the pool has it already, and returns the constant's index.
#[derive(Default)]
pub struct ConstantPool {
    bytes: Vec<u8>,
    /// The index of each constant, by its tag and operands.
    indexes: FxHashMap<Vec<u8>, u16>,
}

impl ConstantPool {
    pub fn text(&mut self, text: &str) -> u16 {
        let length = text.len() as u16;
        self.add(tag::UTF8, &[&length.to_be_bytes(), text.as_bytes()])
    }

    pub fn integer(&mut self, value: i32) -> u16 {
        self.add(tag::INTEGER, &[&value.to_be_bytes()])
    }

    pub fn string(&mut self, text: &str) -> u16 {
        let text = self.text(text);
        self.add(tag::STRING, &[&text.to_be_bytes()])
    }

    pub fn class(&mut self, name: &str) -> u16 {
        let name = self.text(name);
        self.add(tag::CLASS, &[&name.to_be_bytes()])
    }

    /// `tag` says whether the member is a field, a method of a class or a method of an interface.
    pub fn member(&mut self, tag: u8, class: &str, name: &str, descriptor: &str) -> u16 {
        let class = self.class(class);
        let name = self.text(name);
        let descriptor = self.text(descriptor);
        let name_and_type = self.add(tag::NAME_AND_TYPE, &[&name.to_be_bytes(), &descriptor.to_be_bytes()]);
        self.add(tag, &[&class.to_be_bytes(), &name_and_type.to_be_bytes()])
    }

    fn add(&mut self, tag: u8, operands: &[&[u8]]) -> u16 {
        let mut constant = vec![tag];
        for operand in operands {
            constant.extend_from_slice(operand);
        }
        if let Some(&index) = self.indexes.get(&constant) {
            return index;
        }
        let index = self.next_index();
        self.bytes.extend(&constant);
        self.indexes.insert(constant, index);
        index
    }

    /// Indexes start at 1.
    fn next_index(&self) -> u16 {
        self.indexes.len() as u16 + 1
    }

    /// Appends the pool as a class file has it, with its count in front.
    pub fn write(&self, output: &mut Vec<u8>) {
        output.extend(self.next_index().to_be_bytes());
        output.extend(&self.bytes);
    }
}
