//! Repairs the class loader's URLs for jars with an emoji in their path, which the JDK cannot read back.
//!
//! The JDK escapes each UTF-16 unit of a path by itself, so a character beyond U+FFFF becomes two
//! sequences that are not UTF-8.

use std::path::PathBuf;

use super::native::env::Env;
use super::native::references::{Local, Outcome};
use super::native::signature::Value;
use super::native::types::{ClassLoader, Java8UrlClassPath, JavaString, ReferenceType, Url, UrlArray, UrlClassPath};
use super::system;

const ESCAPED_SURROGATE_LENGTH: usize = "%ed%a0%80".len();

pub fn needs_repair(class_path: &[PathBuf]) -> bool {
    class_path.iter().any(|path| path.to_string_lossy().chars().any(needs_surrogates))
}

fn needs_surrogates(character: char) -> bool {
    character.len_utf16() == 2
}

pub fn repair(env: &Env, java: u32) -> Outcome<()> {
    let loader = system::app_loader(env)?;
    if java > 8 {
        return repair_loader::<UrlClassPath>(env, &loader);
    }
    let extensions_loader = env.call::<ClassLoader>(&loader, c"getParent", &[])?;
    repair_loader::<Java8UrlClassPath>(env, &loader)?;
    repair_loader::<Java8UrlClassPath>(env, &extensions_loader)
}

/// `ClassPath` is the type of the loader's field that holds its URLs.
fn repair_loader<ClassPath: ReferenceType>(env: &Env, loader: &Local<'_, ClassLoader>) -> Outcome<()> {
    let class_path = env.field::<ClassPath>(loader, c"ucp")?;
    let urls = env.call::<UrlArray>(&class_path, c"getURLs", &[])?;
    env.for_each_url(&urls, |url| repair_url(env, url))
}

fn repair_url(env: &Env, url: &Local<'_, Url>) -> Outcome<()> {
    const NO_PORT: i32 = -1;

    let broken_path = env.string_value(&env.call(url, c"getFile", &[])?)?;
    let path = env.string(&join_surrogates(&broken_path))?;
    let protocol = env.string("file")?;
    let empty = env.string("")?;
    let null = Value::null::<JavaString>();
    // The parameters are the protocol, host, port, authority, user, path, query and fragment.
    let parts =
        [(&protocol).into(), (&empty).into(), NO_PORT.into(), (&empty).into(), null, (&path).into(), null, null];
    env.call_void(url, c"set", &parts)
}

/// Escapes each character beyond U+FFFF as its four bytes of UTF-8.
fn join_surrogates(url: &str) -> String {
    let mut joined = String::new();
    let mut rest = url;
    while let Some(first) = rest.chars().next() {
        if let Some(character) = leading_surrogate_pair(rest) {
            joined.extend(character.to_string().bytes().map(|byte| format!("%{byte:02x}")));
            rest = &rest[2 * ESCAPED_SURROGATE_LENGTH..];
        } else {
            joined.push(first);
            rest = &rest[first.len_utf8()..];
        }
    }
    joined
}

fn leading_surrogate_pair(text: &str) -> Option<char> {
    let high = leading_unit(text)?;
    let low = leading_unit(text.get(ESCAPED_SURROGATE_LENGTH..)?)?;
    let character = char::decode_utf16([high, low]).next()?.ok()?;
    if needs_surrogates(character) { Some(character) } else { None }
}

/// Decodes three escaped bytes that begin with `%ed`. They stand for a unit from U+D000 to U+DFFF.
fn leading_unit(text: &str) -> Option<u16> {
    const FIRST_UNIT: u16 = 0xd000;
    const BITS_PER_BYTE: u32 = 6;

    let (second, third) = text.get(..ESCAPED_SURROGATE_LENGTH)?.strip_prefix("%ed%")?.split_once('%')?;
    let bits_of = |hex: &str| u16::from_str_radix(hex, 16).unwrap_or(0) % (1 << BITS_PER_BYTE);
    Some(FIRST_UNIT | bits_of(second) << BITS_PER_BYTE | bits_of(third))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_pairs_of_surrogates_change() {
        let hangul = "%ed%95%9c%ed%95%9c";
        assert_eq!(
            super::join_surrogates(&format!("/a%20{hangul}%ed%a0%bd%ed%b8%80/")),
            format!("/a%20{hangul}%f0%9f%98%80/")
        );
    }
}
