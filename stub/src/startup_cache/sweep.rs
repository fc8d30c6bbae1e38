//! Keeps the start-up cache of all of this user's apps within bounds. Every builder does this when it is done.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use rpack_contract::cache::{folders, slots};
use rpack_contract::class_archive::recording::LOG_EXTENSION;

use super::clock::{self, DAY};
use super::recording::LIST_EXTENSION;
use super::slot::{ARCHIVE_EXTENSION, DRAFT_EXTENSION, Slot};

const LONGEST_UNUSED: u64 = 30 * DAY;
/// This counts an app's launchers, copies and sets of options together.
const MOST_SLOTS_OF_AN_APP: usize = 8;
const MOST_BYTES: u64 = 1 << 30;

/// Removes a slot's older archives, and what killed launches and builds have left in it.
pub fn tidy(slot: &Slot) {
    let mut unwanted = slot.files_with_extension(ARCHIVE_EXTENSION);
    if let Some(digest) = slot.state().archive_digest {
        let current = slot.archive_path(&digest);
        unwanted.retain(|archive| *archive != current);
    }
    unwanted.extend(slot.files_with_extension(DRAFT_EXTENSION));
    // Launchers of rpack 0.1.0 left copies of themselves here.
    unwanted.extend(slot.files_with_extension("exe"));
    for extension in [LIST_EXTENSION, LOG_EXTENSION] {
        let files = slot.files_with_extension(extension);
        unwanted.extend(files.into_iter().filter(|file| clock::age(file).is_some_and(|age| age > DAY)));
    }
    for path in unwanted {
        let _ = fs::remove_file(path);
    }
    let _ = fs::remove_dir_all(slot.scratch_folder());
}

struct Candidate {
    slot: Slot,
    is_own: bool,
    seconds_unused: u64,
}

/// Keeps `own_slot` and then the most recently used others, as far as the limits allow.
pub fn remove_unwanted_slots(own_slot: &Slot) {
    let mut kept_bytes = 0;
    let mut kept_slots_by_app: BTreeMap<String, usize> = BTreeMap::new();
    for Candidate { slot, is_own, seconds_unused } in most_wanted_first(own_slot) {
        let kept_slots = kept_slots_by_app.entry(slot.identifier()).or_default();
        let bytes = size_of_archives(&slot);
        let is_within_limits = *kept_slots < MOST_SLOTS_OF_AN_APP && kept_bytes + bytes <= MOST_BYTES;
        if is_own || (is_within_limits && seconds_unused < LONGEST_UNUSED && !is_app_gone(&slot)) {
            kept_bytes += bytes;
            *kept_slots += 1;
        } else {
            slots::remove_if_idle(&slot.folder);
        }
    }
}

fn most_wanted_first(own_slot: &Slot) -> Vec<Candidate> {
    let Some(parent) = own_slot.folder.parent() else { return Vec::new() };
    let mut candidates = Vec::new();
    for folder in folders::entries(parent) {
        let is_own = folder == own_slot.folder;
        let slot = Slot { folder };
        if let Some(seconds_unused) = slot.seconds_since_last_use() {
            candidates.push(Candidate { slot, is_own, seconds_unused });
        }
    }
    candidates.sort_unstable_by_key(|candidate| (!candidate.is_own, candidate.seconds_unused));
    candidates
}

fn size_of_archives(slot: &Slot) -> u64 {
    slot.files_with_extension(ARCHIVE_EXTENSION).iter().flat_map(fs::metadata).map(|archive| archive.len()).sum()
}

/// A slot in which nothing has been built yet names no owner.
fn is_app_gone(slot: &Slot) -> bool {
    let owner = slot.state().owner;
    !owner.is_empty() && !Path::new(&owner).exists()
}
