//! Rewrites a class so that it compresses better, and does the same.
//!
//! It loses the names and types of its local variables, which only debuggers and the message of a
//! `NullPointerException` show. Its constants are sorted by kind, so that the indexes in them count upwards.

mod body;

use body::Body;

use super::reader::ClassFile;
use super::tag;
use crate::byte_reader::Reader;

/// The magic number and the version come before the count of the constants.
const BYTES_BEFORE_POOL: usize = 8;

/// Returns `None` if the bytes are no whole class, or if it has an attribute that may hold unknown indexes.
pub fn shrink(bytes: &[u8]) -> Option<Vec<u8>> {
    let class = ClassFile::parse(bytes)?;
    let Body { bytes: mut body, indexes, one_byte_indexes } = Body::copy(&class, &bytes[class.body_offset()..])?;
    let index_at = |position: usize| u16::from_be_bytes([body[position], body[position + 1]]);
    let used = indexes.iter().map(|&position| index_at(position));
    let loaded = one_byte_indexes.iter().map(|&position| body[position].into());
    let order = new_order(&class, used, loaded)?;

    // Index 0 stands for no constant, and stays.
    let mut new_indexes = vec![0; class.slot_count()];
    let mut slot_count: u16 = 1;
    for &old in &order {
        new_indexes[usize::from(old)] = slot_count;
        slot_count = slot_count.checked_add(tag::slots(class.tag(old)?) as u16)?;
    }
    let renumber = |bytes: &mut [u8], position: usize| {
        let old = Reader(&bytes[position..]).u16()?;
        bytes[position..position + 2].copy_from_slice(&new_indexes.get(usize::from(old))?.to_be_bytes());
        Some(())
    };

    let mut shrunk = bytes[..BYTES_BEFORE_POOL].to_vec();
    shrunk.extend(slot_count.to_be_bytes());
    for old in order {
        let (tag, mut operands) = (class.tag(old)?, class.operands(old)?);
        let length =
            tag::fixed_length(tag).or_else(|| Some(size_of::<u16>() + operands.clone().counted_bytes()?.len()))?;
        shrunk.push(tag);
        let start = shrunk.len();
        shrunk.extend(operands.take(length)?);
        for offset in index_offsets(tag) {
            renumber(&mut shrunk, start + offset)?;
        }
    }
    for position in indexes {
        renumber(&mut body, position)?;
    }
    for position in one_byte_indexes {
        body[position] = u8::try_from(*new_indexes.get(usize::from(body[position]))?).ok()?;
    }
    shrunk.extend(body);
    Some(shrunk)
}

/// Returns the old index of each constant that stays. The body has the indexes `used`, and `ldc` has those in `loaded`.
fn new_order(
    class: &ClassFile<'_>,
    used: impl Iterator<Item = u16>,
    loaded: impl Iterator<Item = u16>,
) -> Option<Vec<u16>> {
    let mut is_used = vec![false; class.slot_count()];
    for index in used {
        *is_used.get_mut(usize::from(index))? = true;
    }
    // Texts are sorted by the kind of constant that names them, so that those constants count upwards too.
    let mut user_tags = vec![u8::MAX; class.slot_count()];
    let mut order: Vec<u16> = class.indexes().filter(|&index| class.tag(index).is_some()).collect();
    for &index in &order {
        let tag = class.tag(index)?;
        for &offset in index_offsets(tag) {
            let mut operands = class.operands(index)?;
            operands.take(offset)?;
            let named = usize::from(operands.u16()?);
            *is_used.get_mut(named)? = true;
            user_tags[named] = user_tags[named].min(tag);
        }
    }
    let is_text = |index: u16| class.tag(index) == Some(tag::UTF8);
    order.retain(|&index| is_used[usize::from(index)] || !is_text(index));

    // `ldc` has one byte for its index, so what it loads must come first.
    let mut is_loaded = vec![false; class.slot_count()];
    for index in loaded {
        *is_loaded.get_mut(usize::from(index))? = true;
    }
    order.sort_by_key(|&index| {
        let kind = if is_text(index) { Some(user_tags[usize::from(index)]) } else { class.tag(index) };
        (!is_loaded[usize::from(index)], is_text(index), kind)
    });
    Some(order)
}

/// Returns where a constant has the indexes of others, from the end of its tag.
fn index_offsets(tag: u8) -> &'static [usize] {
    match tag {
        tag::CLASS | tag::STRING | tag::METHOD_TYPE | tag::MODULE | tag::PACKAGE => &[0],
        tag::FIELD_REF | tag::METHOD_REF | tag::INTERFACE_METHOD_REF | tag::NAME_AND_TYPE => &[0, 2],
        tag::METHOD_HANDLE => &[1],
        tag::DYNAMIC | tag::INVOKE_DYNAMIC => &[2],
        _ => &[],
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::Index;

    use super::*;
    use crate::test_support::{class_with, seeded};

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_class_still_names_the_same(texts in prop::collection::vec("[a-z/é;]{0,12}", 0..300)) {
            let describe = |bytes: &[u8]| {
                let class = ClassFile::parse(bytes).unwrap();
                let body = class.body().unwrap();
                let methods: Vec<_> = body.methods.iter().map(|method| (method.name, method.descriptor)).collect();
                let (strings, members): (Vec<_>, Vec<_>) = (class.strings().collect(), class.member_refs().collect());
                format!("{} {:?} {methods:?} {strings:?} {members:?}", body.name, body.interfaces)
            };
            let class = class_with(&texts);
            let shrunk = shrink(&class).unwrap();
            prop_assert_eq!(describe(&shrunk), describe(&class));
            prop_assert_eq!(shrink(&shrunk), Some(shrunk));
        }

        #[test]
        fn a_damaged_class_is_refused_or_does_not_grow(place in any::<Index>(), byte in any::<u8>()) {
            let mut class = class_with(&["a".into()]);
            *place.get_mut(&mut class) = byte;
            prop_assert!(shrink(&class).is_none_or(|shrunk| shrunk.len() <= class.len()));
        }
    }
}
