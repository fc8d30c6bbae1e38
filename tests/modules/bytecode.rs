//! What a method's code uses. Code that only builds an exception and throws it is left out.

use rpack::class_file::{ClassFile, Member, Reader};

const LDC: u8 = 0x12;
const LDC_W: u8 = 0x13;
const TABLESWITCH: u8 = 0xaa;
const LOOKUPSWITCH: u8 = 0xab;
const GETSTATIC: u8 = 0xb2;
const INVOKEVIRTUAL: u8 = 0xb6;
const INVOKEINTERFACE: u8 = 0xb9;
const INVOKEDYNAMIC: u8 = 0xba;
const ATHROW: u8 = 0xbf;
const WIDE: u8 = 0xc4;
const IINC: u8 = 0x84;
const METHOD_HANDLE: u8 = 15;

/// A class, a name and a descriptor.
pub type MemberName<'a> = (&'a str, &'a str, &'a str);

#[derive(Clone, Copy)]
pub enum Use<'a> {
    /// Also a lambda or a method reference.
    Call(MemberName<'a>),
    StaticField(MemberName<'a>),
    ClassLiteral(&'a str),
    Text(&'a str),
}

/// The uses in each stretch of code that has no jump in it.
pub fn stretches<'a>(class: &ClassFile<'a>, method: &Member<'a>, bootstraps: &[Vec<u16>]) -> Vec<Vec<Use<'a>>> {
    let Some(attribute) = method.attributes.iter().find(|attribute| attribute.name == "Code") else { return vec![] };
    let mut reader = Reader(&attribute.body[4..]);
    let code_length = reader.u32().unwrap() as usize;
    let code = reader.take(code_length).unwrap();

    let mut stretches = Vec::new();
    let mut uses = Vec::new();
    let mut offset = 0;
    while offset < code.len() {
        let index = Reader(&code[offset + 1..]).u16().unwrap_or_default();
        match code[offset] {
            LDC => uses.extend(literal(class, code[offset + 1].into())),
            LDC_W => uses.extend(literal(class, index)),
            GETSTATIC => uses.extend(class.member(index).map(Use::StaticField)),
            INVOKEVIRTUAL..=INVOKEINTERFACE => uses.extend(class.member(index).map(Use::Call)),
            INVOKEDYNAMIC => {
                let bootstrap = class.constant(index).unwrap().1.u16().unwrap();
                uses.extend(bootstraps[usize::from(bootstrap)].iter().filter_map(|&index| handle(class, index)));
            }
            ATHROW => uses.clear(),
            // These are the jumps, the switches and the returns.
            0x99..=0xb1 | 0xc6..=0xc9 => stretches.push(std::mem::take(&mut uses)),
            _ => {}
        }
        offset += instruction_length(code, offset);
    }
    stretches
}

/// The arguments of each bootstrap method, from the attribute of that name.
pub fn bootstraps(attribute: &[u8]) -> Vec<Vec<u16>> {
    Reader(attribute).list(|reader| reader.u16().and_then(|_method| reader.list(Reader::u16))).unwrap()
}

fn literal<'a>(class: &ClassFile<'a>, index: u16) -> Option<Use<'a>> {
    match class.constant(index)?.0 {
        rpack::class_file::CLASS => class.name(index).map(Use::ClassLiteral),
        rpack::class_file::STRING => class.name(index).map(Use::Text),
        _ => None,
    }
}

fn handle<'a>(class: &ClassFile<'a>, index: u16) -> Option<Use<'a>> {
    let (METHOD_HANDLE, mut reader) = class.constant(index)? else { return None };
    let _kind = reader.u8()?;
    class.member(reader.u16()?).map(Use::Call)
}

/// By chapter 6 of the JVM specification.
fn instruction_length(code: &[u8], offset: usize) -> usize {
    let aligned = (offset + 4) & !3;
    let word = |number: usize| i64::from(Reader(&code[aligned + 4 * number..]).u32().unwrap().cast_signed());
    match code[offset] {
        0x10 | LDC | 0x15..=0x19 | 0x36..=0x3a | 0xa9 | 0xbc => 2,
        0x11 | LDC_W | 0x14 | IINC | 0x99..=0xa8 | 0xb2..=0xb8 | 0xbb | 0xbd | 0xc0 | 0xc1 | 0xc6 | 0xc7 => 3,
        0xc5 => 4,
        INVOKEINTERFACE | INVOKEDYNAMIC | 0xc8 | 0xc9 => 5,
        WIDE if code[offset + 1] == IINC => 6,
        WIDE => 4,
        TABLESWITCH => aligned - offset + 12 + 4 * (word(2) - word(1) + 1) as usize,
        LOOKUPSWITCH => aligned - offset + 8 + 8 * word(1) as usize,
        _ => 1,
    }
}
