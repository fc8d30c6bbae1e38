//! The perfect hash table with which the JVM finds a name's location.
//!
//! The hash of a name picks a redirect. A negative redirect gives the name's slot directly. A positive one is the
//! seed of a second hash, which gives the slot.

use std::cmp::Reverse;

/// The seed of the first hash, which is also the multiplier of every hash.
const FIRST_SEED: u32 = 0x0100_0193;
const HASH_MASK: u32 = 0x7FFF_FFFF;
/// If none of this many seeds fits a bucket, the table is made longer.
const SEED_TRIES: u32 = 1000;

/// No location is at offset 0, so that offset marks a slot as unused.
pub const EMPTY_SLOT: u32 = 0;

pub struct NamedLocation {
    /// The whole name, such as `/java.base/java/lang/Object.class`.
    pub name: String,
    pub offset: u32,
}

pub struct HashTable {
    redirects: Vec<i32>,
    /// The offset of the location in each slot.
    slots: Vec<u32>,
}

/// A location with the index of its redirect. All that have the same redirect form a bucket.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct BucketMember {
    redirect: usize,
    location: usize,
}

impl HashTable {
    pub fn new(locations: &[NamedLocation]) -> Self {
        let mut length = locations.len();
        loop {
            if let Some(table) = Self::with_length(length, locations) {
                return table;
            }
            // The next odd length is tried.
            length = (length + 1) | 1;
        }
    }

    fn with_length(length: usize, locations: &[NamedLocation]) -> Option<Self> {
        let mut table = Self { redirects: vec![0; length], slots: vec![EMPTY_SLOT; length] };
        let mut members = Vec::with_capacity(locations.len());
        for (index, location) in locations.iter().enumerate() {
            members.push(BucketMember { redirect: table.index_of(&location.name, FIRST_SEED), location: index });
        }
        members.sort_unstable();
        // Large buckets are the hardest to fit, so they go first, while most slots are free.
        let mut buckets: Vec<&[BucketMember]> = members.chunk_by(|a, b| a.redirect == b.redirect).collect();
        buckets.sort_by_key(|bucket| Reverse(bucket.len()));

        let mut chosen_slots = Vec::new();
        let mut first_free_slot = 0;
        for bucket in buckets {
            if let [only] = bucket {
                first_free_slot += table.slots[first_free_slot..].iter().position(|&slot| slot == EMPTY_SLOT)?;
                table.redirects[only.redirect] = -1 - first_free_slot as i32;
                table.slots[first_free_slot] = locations[only.location].offset;
                continue;
            }
            let mut seeds = FIRST_SEED + 1..FIRST_SEED + SEED_TRIES;
            let seed = seeds.find(|&seed| table.choose_slots(bucket, seed, locations, &mut chosen_slots))?;
            for (member, &slot) in bucket.iter().zip(&chosen_slots) {
                table.redirects[member.redirect] = seed.cast_signed();
                table.slots[slot] = locations[member.location].offset;
            }
        }
        Some(table)
    }

    /// Fills `chosen` with the slot that this seed gives each member. Returns false if one of them is not free.
    fn choose_slots(
        &self,
        bucket: &[BucketMember],
        seed: u32,
        locations: &[NamedLocation],
        chosen: &mut Vec<usize>,
    ) -> bool {
        chosen.clear();
        for member in bucket {
            let slot = self.index_of(&locations[member.location].name, seed);
            if self.slots[slot] != EMPTY_SLOT || chosen.contains(&slot) {
                return false;
            }
            chosen.push(slot);
        }
        true
    }

    fn index_of(&self, name: &str, seed: u32) -> usize {
        hash(name, seed) as usize % self.length()
    }

    pub fn length(&self) -> usize {
        self.slots.len()
    }

    pub fn write(&self, output: &mut Vec<u8>) {
        output.extend(self.redirects.iter().flat_map(|redirect| redirect.to_le_bytes()));
        output.extend(self.slots.iter().flat_map(|slot| slot.to_le_bytes()));
    }
}

fn hash(name: &str, seed: u32) -> u32 {
    let mut hash = seed;
    for byte in name.bytes() {
        hash = hash.wrapping_mul(FIRST_SEED) ^ u32::from(byte);
    }
    hash & HASH_MASK
}

/// Finds the offset of a name's location in a whole file, as the JVM does.
#[cfg(test)]
pub fn look_up(jimage: &[u8], name: &str) -> u32 {
    use super::header::Header;

    let length = Header::parse(jimage).unwrap().table_length;
    let (words, _) = jimage[Header::SIZE..].as_chunks();
    let (redirects, slots) = words.split_at(length as usize);
    let slot = match i32::from_le_bytes(redirects[(hash(name, FIRST_SEED) % length) as usize]) {
        redirect @ ..0 => (-1 - redirect) as u32,
        seed => hash(name, seed as u32) % length,
    };
    u32::from_le_bytes(slots[slot as usize])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hash_is_the_jdks() {
        assert_eq!(hash("/java.base/java/lang/Object.class", FIRST_SEED), 0x7B31_F51F);
    }
}
