//! Makes and reads Java's strings and arrays.

use std::ptr::null_mut;

use jni::sys::jsize;

use super::env::{Env, call_jni};
use super::references::{Local, Outcome};
use super::types::{ByteArray, JavaString, ReferenceType, StringArray, Url, UrlArray};

impl Env {
    pub fn string(&self, text: &str) -> Outcome<Local<'_, JavaString>> {
        self.string_from_utf16(&text.encode_utf16().collect::<Vec<_>>())
    }

    pub fn string_from_utf16(&self, units: &[u16]) -> Outcome<Local<'_, JavaString>> {
        // SAFETY: the VM reads no more units than the slice has, and returns a new string.
        unsafe { Ok(self.own(call_jni!(self, NewString, units.as_ptr(), length_of(units))?)) }
    }

    pub fn string_value(&self, string: &Local<'_, JavaString>) -> Outcome<String> {
        let string = self.not_null(string)?;
        // SAFETY: the object is a string, and is not null.
        let length = unsafe { call_jni!(self, GetStringLength, string) }?;
        let mut units = vec![0; length as usize];
        // SAFETY: the buffer has room for the `length` units that are asked for.
        unsafe { call_jni!(self, GetStringRegion, string, 0, length, units.as_mut_ptr()) }?;
        Ok(String::from_utf16_lossy(&units))
    }

    pub fn byte_array(&self, bytes: &[u8]) -> Outcome<Local<'_, ByteArray>> {
        let length = length_of(bytes);
        // SAFETY: the result is a new `byte[]`, which is not null unless the call throws. The slice has `length` bytes.
        unsafe {
            let array = self.own(call_jni!(self, NewByteArray, length)?);
            call_jni!(self, SetByteArrayRegion, array.raw(), 0, length, bytes.as_ptr().cast())?;
            Ok(array)
        }
    }

    /// Makes a `String[]` with what `to_string` gives for each item.
    pub fn string_array<'env, T>(
        &'env self,
        items: &[T],
        to_string: impl Fn(&T) -> Outcome<Local<'env, JavaString>>,
    ) -> Outcome<Local<'env, StringArray>> {
        let class = self.class(JavaString::NAME)?;
        // SAFETY: the result is a new `String[]`, which is not null unless the call throws.
        let array = unsafe { self.own(call_jni!(self, NewObjectArray, length_of(items), class.raw(), null_mut())?) };
        for (index, item) in (0..).zip(items) {
            let element = to_string(item)?;
            // SAFETY: the array is not null. The VM checks the index and the element's type.
            unsafe { call_jni!(self, SetObjectArrayElement, array.raw(), index, element.raw()) }?;
        }
        Ok(array)
    }

    pub fn for_each_url(
        &self,
        urls: &Local<'_, UrlArray>,
        visit: impl Fn(&Local<'_, Url>) -> Outcome<()>,
    ) -> Outcome<()> {
        let urls = self.not_null(urls)?;
        // SAFETY: the object is an array, and is not null.
        let length = unsafe { call_jni!(self, GetArrayLength, urls) }?;
        for index in 0..length {
            // SAFETY: the array is a `URL[]`, so the result is a new reference to a URL, or null.
            let url = unsafe { self.own(call_jni!(self, GetObjectArrayElement, urls, index)?) };
            visit(&url)?;
        }
        Ok(())
    }
}

/// The result is never negative, and never more than the slice holds.
fn length_of<T>(items: &[T]) -> jsize {
    items.len().try_into().unwrap_or(jsize::MAX)
}
