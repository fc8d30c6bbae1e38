//! Trims the locale data to the languages that `--locales` names.
//!
//! A locale is kept with all of its language, since the data of one region often builds on another's: `en-GB` on
//! `en-001`, `pt-AO` on `pt-PT`, `zh-HK` on `zh-TW`.

use std::collections::BTreeSet;

use anyhow::Result;
use rpack_java_files::class_file::ClassFile;

use crate::error::fail;
use crate::jdk::{Data, Jdk, Module, Resource};
use crate::names::language_of;
use crate::tree;

pub const MODULE: &str = "jdk.localedata";

/// Each group has the codes of one language, old and new, or of its close variants. A group is kept as a whole.
const RELATIVES: [&[&str]; 5] = [&["he", "iw"], &["yi", "ji"], &["id", "in"], &["no", "nb", "nn"], &["fil", "tl"]];
/// The classes that list the available locales have this in their names.
const LIST_CLASS: &str = "LocaleDataMetaInfo";

/// What is left of the module.
#[derive(Default)]
pub struct Trimmed<'a> {
    pub unchanged: Vec<&'a Resource>,
    /// The classes that list the available locales.
    pub rewritten: Vec<Resource>,
}

pub fn trim<'a>(jdk: &Jdk, module: &'a Module, languages: &[String]) -> Result<Trimmed<'a>> {
    let kept = languages_to_keep(jdk, module, languages)?;
    let mut trimmed = Trimmed::default();
    for resource in &module.resources {
        if language_of_resource(&resource.path).is_some_and(|language| !kept.contains(language)) {
            continue;
        }
        if resource.path.contains(LIST_CLASS) {
            let class = without_other_locales(&jdk.read(resource)?, &kept);
            trimmed.rewritten.push(Resource { path: resource.path.clone(), data: Data::InMemory(class) });
        } else {
            trimmed.unchanged.push(resource);
        }
    }
    Ok(trimmed)
}

/// Returns the languages with those that their data needs. Fails for one that the JDK has no data for.
fn languages_to_keep<'a>(jdk: &Jdk, module: &Module, languages: &'a [String]) -> Result<BTreeSet<&'a str>> {
    let available: BTreeSet<&str> =
        module.resources.iter().filter_map(|resource| language_of_resource(&resource.path)).collect();
    let mut kept = BTreeSet::new();
    for language in languages.iter().map(String::as_str) {
        let codes = match RELATIVES.iter().find(|group| group.contains(&language)) {
            Some(group) => group.to_vec(),
            None => vec![language],
        };
        // The basic data of English is in java.base.
        if language != "en" && !codes.iter().any(|code| available.contains(code)) {
            fail!("the JDK in {} has no data for the locale `{language}`", jdk.java_home.path.display();
                  "--locales takes language tags, such as en,de,pt-BR");
        }
        kept.extend(codes);
        kept.extend(parent_language(language));
    }
    Ok(kept)
}

/// Returns another language on whose data this one's builds.
fn parent_language(language: &str) -> Option<&'static str> {
    match language {
        "hi" => Some("en"),
        "ht" => Some("fr"),
        _ => None,
    }
}

/// Returns `None` for a resource that every locale needs.
fn language_of_resource(path: &str) -> Option<&str> {
    let file = tree::file_name(path);
    if file == "thai_dict" {
        return Some("th");
    }
    if !path.contains("/ext/") {
        return None;
    }
    let (_bundle, locale) = file.split_once('_')?;
    Some(language_of(locale))
}

/// Shortens each list of locales in a class. The rest of a list is filled with spaces, so no other byte moves.
fn without_other_locales(class: &[u8], kept: &BTreeSet<&str>) -> Vec<u8> {
    let mut rewritten = class.to_vec();
    let Some(parsed) = ClassFile::parse(class) else { return rewritten };
    for range in parsed.text_ranges() {
        let Ok(text) = str::from_utf8(&class[range.clone()]) else { continue };
        if !is_list_of_locales(text) {
            continue;
        }
        let kept_locales = text.split_whitespace().filter(|locale| kept.contains(language_of(locale)));
        let shortened: String = kept_locales.flat_map(|locale| [" ", locale]).collect();
        let list = &mut rewritten[range];
        list.fill(b' ');
        list[..shortened.len()].copy_from_slice(shortened.as_bytes());
    }
    rewritten
}

/// Such a list has a space before each language tag.
fn is_list_of_locales(text: &str) -> bool {
    text.starts_with(' ') && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b' ' || byte == b'-')
}
