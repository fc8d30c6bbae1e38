//! Keeps the start-up cache of all of this user's apps within bounds.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use super::slot::{self, Slot};

const LONGEST_UNUSED: u64 = 30 * 24 * 60 * 60;
/// For an app's launchers, copies and sets of options together.
const MOST_SLOTS_OF_AN_APP: usize = 8;
const MOST_BYTES: u64 = 1 << 30;

pub fn sweep(own: &Slot) {
    let folders = own.folder.parent().and_then(|all| fs::read_dir(all).ok()).into_iter().flatten().flatten();
    let with_age = |slot: Slot| Some((slot::age(&slot.launches_path()).or_else(|| slot::age(&slot.folder))?, slot));
    let mut slots: Vec<_> = folders.filter_map(|entry| with_age(Slot { folder: entry.path() })).collect();
    slots.sort_unstable_by_key(|(age, slot)| (slot.folder != own.folder, *age));

    let mut bytes = 0;
    let mut slots_of_app: BTreeMap<String, usize> = BTreeMap::new();
    for (age, slot) in slots {
        let name = slot.folder.file_name().unwrap_or_default().to_string_lossy();
        let siblings = slots_of_app.entry(name.rsplit_once('-').map_or("", |(app, _)| app).to_owned()).or_default();
        let size: u64 = slot.files("jsa").iter().flat_map(fs::metadata).map(|archive| archive.len()).sum();
        let owner = slot.state().owner;
        let is_wanted = (owner.is_empty() || Path::new(&owner).exists())
            && age < LONGEST_UNUSED
            && *siblings < MOST_SLOTS_OF_AN_APP
            && bytes + size <= MOST_BYTES;
        if is_wanted || slot.folder == own.folder {
            bytes += size;
            *siblings += 1;
        } else {
            rpack_contract::cache::slots::remove_if_idle(&slot.folder);
        }
    }
}
