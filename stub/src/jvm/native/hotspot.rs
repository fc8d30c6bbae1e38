//! Uses what only HotSpot offers: a table of its internal fields, which it exports for debuggers and profilers.

use std::ffi::{CStr, CString, c_char, c_void};
use std::slice;
use std::sync::atomic::{AtomicI32, AtomicPtr, Ordering};

use libloading::Library;

const TABLE: &str = "gHotSpotVMStructs";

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

impl HotSpot {
    pub fn detect(library: &'static Library) -> Option<Self> {
        // SAFETY: the symbol's address is not used.
        unsafe { library.get::<*const c_void>(TABLE) }.ok()?;
        Some(Self(library))
    }

    /// Takes `options` out of what `RuntimeMXBean.getInputArguments()` reports. Apps pass that list
    /// on to other JVMs, which may be of another version and must not write into our files.
    ///
    /// Other threads may be running by now, such as those of an agent or of JMX. One that reads the
    /// list at this moment may see an option twice, but never an invalid pointer.
    ///
    /// # Safety
    /// The VM has been created, and no other thread is in this function.
    pub unsafe fn hide_options(self, options: &[CString]) {
        if options.is_empty() {
            return;
        }
        let Some(table) = self.field_table() else { return };
        let Some(array) = table.static_field(c"Arguments", c"_jvm_args_array") else { return };
        let Some(count) = table.static_field(c"Arguments", c"_num_jvm_args") else { return };
        // SAFETY: this field is an `int`, which the VM writes only while it is created.
        let count = unsafe { AtomicI32::from_ptr(count.cast()) };
        // SAFETY: this field is a `char **`, which the VM also writes only while it is created.
        let array = unsafe { array.cast::<*const AtomicPtr<c_char>>().read() };
        if array.is_null() {
            return;
        }
        for option in options {
            // SAFETY: the array has at least `count` elements, and the VM never frees it.
            let texts = unsafe { slice::from_raw_parts(array, count.load(Ordering::SeqCst) as usize) };
            // SAFETY: each element points to a terminated text, which the VM never frees or changes.
            let is_option =
                |text: &AtomicPtr<c_char>| unsafe { CStr::from_ptr(text.load(Ordering::SeqCst)) } == &**option;
            let Some(position) = texts.iter().position(is_option) else { continue };
            for index in position + 1..texts.len() {
                texts[index - 1].store(texts[index].load(Ordering::SeqCst), Ordering::SeqCst);
            }
            count.fetch_sub(1, Ordering::SeqCst);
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
