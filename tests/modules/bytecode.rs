//! Finds what a method's code uses. Code that only builds an exception and throws it is left out.

use rpack_java_files::class_file::{ClassFile, Member, MemberRef, Reader, tag};

// These opcodes are from chapter 6 of the JVM specification. A range of them holds all that lie between its ends.
const BIPUSH: u8 = 0x10;
const SIPUSH: u8 = 0x11;
const LDC: u8 = 0x12;
const LDC_W: u8 = 0x13;
const LDC2_W: u8 = 0x14;
const ILOAD: u8 = 0x15;
const ALOAD: u8 = 0x19;
const ISTORE: u8 = 0x36;
const ASTORE: u8 = 0x3a;
const IINC: u8 = 0x84;
const IFEQ: u8 = 0x99;
const JSR: u8 = 0xa8;
const RET: u8 = 0xa9;
const TABLESWITCH: u8 = 0xaa;
const LOOKUPSWITCH: u8 = 0xab;
const RETURN: u8 = 0xb1;
const GETSTATIC: u8 = 0xb2;
const INVOKEVIRTUAL: u8 = 0xb6;
const INVOKESTATIC: u8 = 0xb8;
const INVOKEINTERFACE: u8 = 0xb9;
const INVOKEDYNAMIC: u8 = 0xba;
const NEW: u8 = 0xbb;
const NEWARRAY: u8 = 0xbc;
const ANEWARRAY: u8 = 0xbd;
const ATHROW: u8 = 0xbf;
const CHECKCAST: u8 = 0xc0;
const INSTANCEOF: u8 = 0xc1;
const WIDE: u8 = 0xc4;
const MULTIANEWARRAY: u8 = 0xc5;
const IFNULL: u8 = 0xc6;
const IFNONNULL: u8 = 0xc7;
const GOTO_W: u8 = 0xc8;
const JSR_W: u8 = 0xc9;

#[derive(Clone, Copy)]
pub enum Use<'a> {
    /// A lambda or a method reference counts as a call too.
    Call(MemberRef<'a>),
    StaticField(MemberRef<'a>),
    ClassLiteral(&'a str),
    Text(&'a str),
}

/// Returns the uses in each block, which is a stretch of code with no jump in it.
pub fn blocks<'a>(class: &ClassFile<'a>, method: &Member<'a>, bootstrap_arguments: &[Vec<u16>]) -> Vec<Vec<Use<'a>>> {
    let code = instructions(method);
    let mut blocks = Vec::new();
    let mut uses = Vec::new();
    let mut offset = 0;
    while offset < code.len() {
        let index = Reader(&code[offset + 1..]).u16().unwrap_or_default();
        match code[offset] {
            LDC => uses.extend(literal(class, code[offset + 1].into())),
            LDC_W => uses.extend(literal(class, index)),
            GETSTATIC => uses.extend(class.member_ref(index).map(Use::StaticField)),
            INVOKEVIRTUAL..=INVOKEINTERFACE => uses.extend(class.member_ref(index).map(Use::Call)),
            INVOKEDYNAMIC => {
                let bootstrap = class.operands(index).unwrap().u16().unwrap();
                for &argument in &bootstrap_arguments[usize::from(bootstrap)] {
                    uses.extend(method_handle(class, argument));
                }
            }
            ATHROW => uses.clear(),
            // These are the jumps, the switches and the returns.
            IFEQ..=RETURN | IFNULL..=JSR_W => blocks.push(std::mem::take(&mut uses)),
            _ => {}
        }
        offset += instruction_length(code, offset);
    }
    blocks
}

/// Returns the arguments of each bootstrap method, from the attribute `BootstrapMethods`.
pub fn bootstrap_arguments(attribute: &[u8]) -> Vec<Vec<u16>> {
    let read_arguments = |reader: &mut Reader<'_>| {
        let _method = reader.u16()?;
        reader.list(Reader::u16)
    };
    Reader(attribute).list(read_arguments).unwrap()
}

/// An abstract or native method has none.
fn instructions<'a>(method: &Member<'a>) -> &'a [u8] {
    let Some(attribute) = method.attributes.iter().find(|attribute| attribute.name == "Code") else { return &[] };
    let mut reader = Reader(attribute.body);
    let _max_stack = reader.u16();
    let _max_locals = reader.u16();
    let length = reader.u32().unwrap();
    reader.take(length as usize).unwrap()
}

fn literal<'a>(class: &ClassFile<'a>, index: u16) -> Option<Use<'a>> {
    match class.tag(index)? {
        tag::CLASS => class.name(index).map(Use::ClassLiteral),
        tag::STRING => class.name(index).map(Use::Text),
        _ => None,
    }
}

fn method_handle<'a>(class: &ClassFile<'a>, index: u16) -> Option<Use<'a>> {
    if class.tag(index)? != tag::METHOD_HANDLE {
        return None;
    }
    let mut operands = class.operands(index)?;
    let _kind = operands.u8()?;
    class.member_ref(operands.u16()?).map(Use::Call)
}

fn instruction_length(code: &[u8], offset: usize) -> usize {
    match code[offset] {
        BIPUSH | LDC | ILOAD..=ALOAD | ISTORE..=ASTORE | RET | NEWARRAY => 2,
        SIPUSH | LDC_W | LDC2_W | IINC | IFEQ..=JSR | GETSTATIC..=INVOKESTATIC => 3,
        NEW | ANEWARRAY | CHECKCAST | INSTANCEOF | IFNULL | IFNONNULL => 3,
        MULTIANEWARRAY => 4,
        INVOKEINTERFACE | INVOKEDYNAMIC | GOTO_W | JSR_W => 5,
        WIDE if code[offset + 1] == IINC => 6,
        WIDE => 4,
        TABLESWITCH | LOOKUPSWITCH => end_of_switch(code, offset) - offset,
        _ => 1,
    }
}

/// A switch's operands are words of four bytes, and begin at a multiple of that.
fn end_of_switch(code: &[u8], offset: usize) -> usize {
    const WORD: usize = 4;
    let mut operands = Reader(&code[(offset + 1).next_multiple_of(WORD)..]);
    let mut next_word = || i64::from(operands.u32().unwrap().cast_signed());
    let _default_target = next_word();
    let words_left = if code[offset] == TABLESWITCH {
        let lowest = next_word();
        let highest = next_word();
        highest - lowest + 1
    } else {
        let pairs = next_word();
        2 * pairs
    };
    code.len() - operands.rest().len() + WORD * words_left as usize
}
