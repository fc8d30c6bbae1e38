//! What only HotSpot offers: a table of its internal fields, which it exports for debuggers and profilers.

use std::ffi::{CStr, CString, c_char, c_int};

use libloading::Library;

/// Proof that the loaded JVM is HotSpot, and so understands its options.
#[derive(Clone, Copy)]
pub struct HotSpot(&'static Library);

impl HotSpot {
    pub(super) fn detect(library: &'static Library) -> Option<Self> {
        let hotspot = Self(library);
        hotspot.exported_word("gHotSpotVMStructs")?;
        Some(hotspot)
    }

    /// Takes `options` out of what `RuntimeMXBean.getInputArguments()` reports. Apps pass that list
    /// on to other JVMs, which may be of another version and must not write into our files.
    ///
    /// # Safety
    /// The VM has been created, and no other thread has run Java code of the app or of an agent yet.
    pub unsafe fn hide_options(self, options: &[CString]) {
        if options.is_empty() {
            return;
        }
        let list = self.static_field(c"Arguments", c"_jvm_args_array");
        let count = self.static_field(c"Arguments", c"_num_jvm_args");
        let (Some(list), Some(count)) = (list, count) else { return };
        // SAFETY: the fields are a `char **` and its length, an `int`. The VM fills them while it is
        // created and only reads them afterwards, when Java code asks. It never frees the texts.
        unsafe {
            let count = &mut *count.cast::<c_int>();
            for option in options {
                let texts = std::slice::from_raw_parts_mut(*list.cast::<*mut *const c_char>(), *count as usize);
                if let Some(index) = texts.iter().position(|&text| CStr::from_ptr(text) == option.as_c_str()) {
                    texts[index..].rotate_left(1);
                    *count -= 1;
                }
            }
        }
    }

    /// The address of a static field of one of HotSpot's C++ classes.
    fn static_field(self, class: &CStr, field: &CStr) -> Option<*mut u8> {
        let mut entry = self.exported_word("gHotSpotVMStructs")? as *const u8;
        let entry_size = self.exported_word("gHotSpotVMStructEntryArrayStride")?;
        let class_offset = self.exported_word("gHotSpotVMStructEntryTypeNameOffset")?;
        let field_offset = self.exported_word("gHotSpotVMStructEntryFieldNameOffset")?;
        let address_offset = self.exported_word("gHotSpotVMStructEntryAddressOffset")?;
        // SAFETY: the library states the size of an entry and where its three pointers are. The
        // names are C strings, and an entry with no class name ends the table.
        unsafe {
            while !entry.is_null() {
                let pointer_at = |offset: usize| entry.add(offset).cast::<*mut c_char>().read();
                if pointer_at(class_offset).is_null() {
                    break;
                }
                if CStr::from_ptr(pointer_at(class_offset)) == class
                    && CStr::from_ptr(pointer_at(field_offset)) == field
                {
                    return Some(pointer_at(address_offset).cast::<u8>()).filter(|address| !address.is_null());
                }
                entry = entry.add(entry_size);
            }
        }
        None
    }

    fn exported_word(self, name: &str) -> Option<usize> {
        // SAFETY: each variable that is asked for here is a pointer or a 64-bit number.
        unsafe { Some(self.0.get::<*const usize>(name).ok()?.read()) }
    }
}
