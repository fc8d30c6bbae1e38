//! Changes this process's environment, also while other threads read it.
//!
//! Some changes come after the VM is created. By then its own threads run, and so may those of an
//! agent. `setenv` could free the list of variables under a thread that is in `getenv`. So the list is
//! never changed or freed here: `environ` is pointed at a new one, which POSIX allows.

use std::ffi::{CStr, c_char};
use std::ptr::null;
use std::sync::atomic::{AtomicPtr, Ordering};

use rpack_contract::os::{EnvChanges, c_text};

use crate::os::common::undoing;

/// Applies `changes`, and returns those that undo them.
pub fn change_env(changes: EnvChanges) -> EnvChanges {
    if changes.is_empty() {
        return Vec::new();
    }
    let undo = undoing(&changes);
    let mut entries = current_entries();
    for (name, value) in changes {
        let prefix = format!("{name}=");
        let is_named = |entry: &&CStr| entry.to_bytes().starts_with(prefix.as_bytes());
        let Some(value) = value else {
            entries.retain(|entry| !is_named(entry));
            continue;
        };
        let entry = c_text(&[prefix.as_bytes(), value.as_encoded_bytes()].concat());
        let entry: &CStr = Box::leak(entry.into_boxed_c_str());
        match entries.iter().position(is_named) {
            Some(position) => entries[position] = entry,
            None => entries.push(entry),
        }
    }
    let list: Vec<*const c_char> = entries.into_iter().map(CStr::as_ptr).chain([null()]).collect();
    environ().store(list.leak().as_mut_ptr(), Ordering::Release);
    undo
}

/// Each entry is `name=value`.
fn current_entries() -> Vec<&'static CStr> {
    let mut entries = Vec::new();
    let mut next = environ().load(Ordering::Acquire);
    // SAFETY: `environ` is null, or a list of terminated texts that ends in null. Only `setenv` and
    // its like could free them, and like any `getenv` this relies on no other thread calling those.
    unsafe {
        while !next.is_null() && !next.read().is_null() {
            entries.push(CStr::from_ptr(next.read()));
            next = next.add(1);
        }
    }
    entries
}

#[cfg(target_os = "linux")]
fn environ() -> &'static AtomicPtr<*const c_char> {
    unsafe extern "C" {
        static mut environ: *mut *const c_char;
    }
    // SAFETY: this is the C library's variable, which is aligned and lives as long as the process. C
    // code reads it in one instruction, and so gets either the old list or the new.
    unsafe { AtomicPtr::from_ptr(&raw mut environ) }
}

#[cfg(target_os = "macos")]
fn environ() -> &'static AtomicPtr<*const c_char> {
    // SAFETY: the call gives the C library's variable, which is aligned and lives as long as the
    // process. C code reads it in one instruction, and so gets either the old list or the new.
    unsafe { AtomicPtr::from_ptr(libc::_NSGetEnviron().cast()) }
}

#[cfg(test)]
mod tests {
    use std::env;

    use super::*;

    #[test]
    fn changes_are_seen_and_can_be_undone() {
        let change = |name: &str, value: Option<&str>| (name.to_owned(), value.map(Into::into));
        change_env(vec![change("RPACK_TEST_A", Some("1")), change("RPACK_TEST_AB", Some("2"))]);

        let changes = vec![
            change("RPACK_TEST_A", None),
            change("RPACK_TEST_AB", Some("x=y")),
            change("RPACK_TEST_NEW", Some("")),
        ];
        let undo = change_env(changes);
        let values = || ["RPACK_TEST_A", "RPACK_TEST_AB", "RPACK_TEST_NEW"].map(|name| env::var(name).ok());
        assert_eq!(values(), [None, Some("x=y".into()), Some(String::new())]);

        change_env(undo);
        assert_eq!(values(), [Some("1".into()), Some("2".into()), None]);
    }
}
