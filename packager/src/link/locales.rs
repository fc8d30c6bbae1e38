//! `--locales`. A locale is kept with all of its language, since the data of one region often
//! builds on another's: `en-GB` on `en-001`, `pt-AO` on `pt-PT`, `zh-HK` on `zh-TW`.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::error::fail;
use crate::jdk::{Data, Jdk, Module, Resource};
use crate::tree;
use rpack_java_files::class_file::ClassFile;

pub const MODULE: &str = "jdk.localedata";

/// Languages with an older code, or whose data builds on another language's.
const RELATIVES: [&[&str]; 5] = [&["he", "iw"], &["yi", "ji"], &["id", "in"], &["no", "nb", "nn"], &["fil", "tl"]];
const PARENTS: [(&str, &str); 2] = [("hi", "en"), ("ht", "fr")];

/// `None` for what every locale needs.
fn language_of_resource(path: &str) -> Option<&str> {
    match tree::file_name(path) {
        "thai_dict" => Some("th"),
        file => file.split_once('_').filter(|_| path.contains("/ext/")).map(|(_, tag)| crate::names::language_of(tag)),
    }
}

/// Returns the resources that stay as they are, and the lists of locales, rewritten.
pub fn keep<'a>(jdk: &Jdk, module: &'a Module, languages: &[String]) -> Result<(Vec<&'a Resource>, Vec<Resource>)> {
    let available: BTreeSet<&str> =
        module.resources.iter().filter_map(|resource| language_of_resource(&resource.path)).collect();
    let mut kept = BTreeSet::new();
    for language in languages.iter().map(String::as_str) {
        let relatives = RELATIVES
            .iter()
            .find(|group| group.contains(&language))
            .map_or_else(|| vec![language], |group| group.to_vec());
        if language != "en" && !relatives.iter().any(|code| available.contains(code)) {
            fail!("the JDK in {} has no data for the locale `{language}`", jdk.home.path.display();
                  "--locales takes language tags, such as en,de,pt-BR");
        }
        kept.extend(relatives);
        kept.extend(PARENTS.iter().filter(|(child, _)| *child == language).map(|(_, parent)| *parent));
    }

    let wanted = module
        .resources
        .iter()
        .filter(|resource| language_of_resource(&resource.path).is_none_or(|language| kept.contains(language)));
    let (lists, data): (Vec<_>, Vec<_>) = wanted.partition(|resource| resource.path.contains("LocaleDataMetaInfo"));
    let rewrite = |list: &Resource| {
        Ok(Resource { path: list.path.clone(), data: Data::Loose(without_other_tags(&jdk.read(list)?, &kept)) })
    };
    Ok((data, lists.into_iter().map(rewrite).collect::<Result<_>>()?))
}

/// The lists are texts of tags, each after a space. Padding them keeps the class's layout.
fn without_other_tags(class: &[u8], kept: &BTreeSet<&str>) -> Vec<u8> {
    let mut rewritten = class.to_vec();
    for range in ClassFile::parse(class).iter().flat_map(ClassFile::text_ranges) {
        let is_list = |text: &&str| {
            text.starts_with(' ') && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b" -".contains(&byte))
        };
        if let Some(list) = str::from_utf8(&class[range.clone()]).ok().filter(is_list) {
            let tags: String = list
                .split_whitespace()
                .filter(|tag| kept.contains(crate::names::language_of(tag)))
                .flat_map(|tag| [" ", tag])
                .collect();
            rewritten[range.clone()].fill(b' ');
            rewritten[range][..tags.len()].copy_from_slice(tags.as_bytes());
        }
    }
    rewritten
}
