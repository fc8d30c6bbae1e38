//! Uses what only HotSpot offers: a table of its internal fields, which it exports for debuggers and profilers.

use std::ffi::{CStr, CString, c_char, c_void};
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicPtr, Ordering};
use std::time::Duration;
use std::{slice, thread};

use libloading::Library;

const TABLE: &str = "gHotSpotVMStructs";
const POLL_INTERVAL: Duration = Duration::from_millis(1);

/// Proof that the loaded JVM is HotSpot, and so understands its options.
#[derive(Clone, Copy)]
pub struct HotSpot(&'static Library);

/// Where the table is, and the offsets of the three pointers in each of its entries.
struct FieldTable {
    first_entry: *const u8,
    entry_size: usize,
    class_name_offset: usize,
    field_name_offset: usize,
    address_offset: usize,
}

/// The VM's own fields for the options that it reports.
struct OptionList {
    texts: &'static AtomicPtr<*const c_char>,
    count: &'static AtomicI32,
    heap: &'static AtomicPtr<c_void>,
}

impl HotSpot {
    pub fn detect(library: &'static Library) -> Option<Self> {
        // SAFETY: the symbol's address is not used.
        unsafe { library.get::<*const c_void>(TABLE) }.ok()?;
        Some(Self(library))
    }

    /// Runs `create_vm`, and takes `options` out of what `RuntimeMXBean.getInputArguments()` reports. Apps pass
    /// that list on to other JVMs, which may be of another version and must not write into our files.
    ///
    /// An agent runs before `create_vm` returns, and Java keeps the first list that anyone asks for. So another
    /// thread does this as soon as the VM has read its options, which is long before it can run an agent.
    ///
    /// # Safety
    /// `create_vm` creates this process's only VM.
    pub unsafe fn hiding_options<T>(self, options: &[CString], create_vm: impl FnOnce() -> T) -> T {
        let Some(list) = self.option_list().filter(|_| !options.is_empty()) else { return create_vm() };
        let has_returned = AtomicBool::new(false);
        let hide_when_complete = || {
            while !list.is_complete() && !has_returned.load(Ordering::SeqCst) {
                thread::sleep(POLL_INTERVAL);
            }
            // SAFETY: the VM has read all its options, or has given up. Only one thread runs this closure.
            unsafe { list.remove(options) };
        };
        thread::scope(|scope| {
            let spawned = thread::Builder::new().spawn_scoped(scope, hide_when_complete);
            let result = create_vm();
            has_returned.store(true, Ordering::SeqCst);
            if spawned.is_err() {
                hide_when_complete();
            }
            result
        })
    }

    fn option_list(self) -> Option<OptionList> {
        let table = self.field_table()?;
        // SAFETY: these fields are a `char **`, an `int` and a pointer, in a library that is never unloaded.
        unsafe {
            Some(OptionList {
                texts: AtomicPtr::from_ptr(table.static_field(c"Arguments", c"_jvm_args_array")?.cast()),
                count: AtomicI32::from_ptr(table.static_field(c"Arguments", c"_num_jvm_args")?.cast()),
                heap: AtomicPtr::from_ptr(table.static_field(c"Universe", c"_collectedHeap")?.cast()),
            })
        }
    }

    fn field_table(self) -> Option<FieldTable> {
        // SAFETY: HotSpot exports the table as a pointer, and the four numbers as `uint64_t`.
        unsafe {
            let number = |name: &str| Some(self.0.get::<*const u64>(name).ok()?.read() as usize);
            Some(FieldTable {
                first_entry: self.0.get::<*const *const u8>(TABLE).ok()?.read(),
                entry_size: number("gHotSpotVMStructEntryArrayStride")?,
                class_name_offset: number("gHotSpotVMStructEntryTypeNameOffset")?,
                field_name_offset: number("gHotSpotVMStructEntryFieldNameOffset")?,
                address_offset: number("gHotSpotVMStructEntryAddressOffset")?,
            })
        }
    }
}

impl OptionList {
    /// The VM sizes its heap by the options, so it has read them all once it has one.
    fn is_complete(&self) -> bool {
        !self.heap.load(Ordering::SeqCst).is_null()
    }

    /// The VM may be reading the list. So it gets a new array of the same length with `options` at the end,
    /// and then a lower count. Either array is valid with either count.
    ///
    /// # Safety
    /// The VM adds no more options, and no other thread is in this function.
    unsafe fn remove(&self, options: &[CString]) {
        let array = self.texts.load(Ordering::SeqCst);
        if array.is_null() {
            return;
        }
        // SAFETY: the array has `count` elements, and the VM never frees it.
        let mut texts = unsafe { slice::from_raw_parts(array, self.count.load(Ordering::SeqCst) as usize) }.to_vec();
        let mut shown = texts.len();
        for option in options {
            // SAFETY: each element points to a terminated text, which the VM never frees or changes.
            let is_option = |&text: &*const c_char| unsafe { CStr::from_ptr(text) } == &**option;
            if let Some(position) = texts[..shown].iter().position(is_option) {
                let hidden = texts.remove(position);
                texts.push(hidden);
                shown -= 1;
            }
        }
        self.texts.store(texts.leak().as_mut_ptr(), Ordering::SeqCst);
        self.count.store(shown as i32, Ordering::SeqCst);
    }
}

impl FieldTable {
    /// The address of a static field of one of HotSpot's C++ classes.
    fn static_field(&self, class: &CStr, field: &CStr) -> Option<*mut c_void> {
        let mut entry = self.first_entry;
        if entry.is_null() {
            return None;
        }
        // SAFETY: the library states the size of an entry and where its three pointers are. An entry
        // with no class name ends the table, and in all others both names are terminated texts.
        unsafe {
            loop {
                let class_name = entry.add(self.class_name_offset).cast::<*const c_char>().read();
                if class_name.is_null() {
                    return None;
                }
                let field_name = entry.add(self.field_name_offset).cast::<*const c_char>().read();
                if CStr::from_ptr(class_name) == class && CStr::from_ptr(field_name) == field {
                    let address = entry.add(self.address_offset).cast::<*mut c_void>().read();
                    return if address.is_null() { None } else { Some(address) };
                }
                entry = entry.add(self.entry_size);
            }
        }
    }
}
