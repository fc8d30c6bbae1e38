//! Keeps the order of imports that `docs/architecture.md` describes.

mod imports;

use std::path::Path;

use imports::Sources;

const CRATES: [&str; 6] = ["contract", "java-files", "msi-actions", "packager", "stub", "templates"];

/// Each of the packager's modules may import only those before it.
const PACKAGER_ORDER: &str = "
    error ui host parallel target template sha256 tree names versions wildcards archive cache jar http
    jdk request app modules native analysis link layout sign train formats output job pack cli";

const LAUNCHER_ORDER: &str = "os support plan jvm startup_cache extras launch";

fn sources_of(crate_folder: &str) -> Sources {
    Sources::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join(crate_folder))
}

fn top_level(module: &str) -> &str {
    module.split("::").next().unwrap()
}

/// Describes each import that runs against `order`, which must name every top-level module.
fn imports_against(order: &str, sources: &Sources) -> Vec<String> {
    let rank = |module: &str| match top_level(module) {
        "" => usize::MAX,
        name => order.split_whitespace().position(|step| step == name).unwrap_or_else(|| panic!("place `{name}`")),
    };
    let mut faults = Vec::new();
    for module in sources.named_items.keys() {
        let own_rank = rank(module);
        for import in sources.imports_of(module) {
            if rank(import) > own_rank {
                faults.push(format!("{module} imports {import}"));
            }
        }
    }
    faults
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let mut circles = Vec::new();
    for name in CRATES {
        if let Some(circle) = sources_of(name).find_circle() {
            circles.push(format!("{name}: {}", circle.join(" -> ")));
        }
    }
    assert!(circles.is_empty(), "{circles:#?}");
}

#[test]
fn each_step_of_the_packager_imports_only_earlier_ones() {
    let faults = imports_against(PACKAGER_ORDER, &sources_of("packager"));
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn each_layer_of_the_launcher_imports_only_lower_ones() {
    let faults = imports_against(LAUNCHER_ORDER, &sources_of("stub"));
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn a_step_sees_only_its_own_part_of_the_request() {
    let sources = sources_of("packager");
    let users_of = |item: &str| {
        let users = sources.named_items.iter().filter(|(_, items)| items.contains(item));
        let mut steps: Vec<&str> = users.map(|(module, _)| top_level(module)).collect();
        steps.dedup();
        steps
    };
    assert_eq!(users_of("request::Options"), ["cli", "job"]);
    assert_eq!(users_of("request::Request"), ["analysis", "job", "pack"]);
}

#[test]
fn every_way_to_import_is_seen() {
    let crate_where_b_has = |text: &str| {
        let files = [("", "mod a;"), ("a", "mod b; mod c; use c::C;"), ("a::c", "use super::b::B;"), ("a::b", text)];
        Sources::parse(&files.map(|(module, text)| (module.to_owned(), text.to_owned())).into())
    };
    for text in [
        "use super::c::{self, C};",
        "use crate::a::*;",
        "fn f() -> Vec<crate::a::c::C> {}",
        "fn f() { println!(\"{}\", super::c::C) }",
        "mod inner { use super::super::c::C; }",
    ] {
        assert!(crate_where_b_has(text).find_circle().is_some(), "{text}");
    }
    for text in ["pub(super) struct B;", "#[cfg(test)] mod tests { use crate::a::c::C; }", "use std::fs::File;"] {
        assert_eq!(crate_where_b_has(text).find_circle(), None, "{text}");
    }
    let through_alias = crate_where_b_has("use crate::a as parent; fn f() { parent::c::g() }");
    assert!(through_alias.imports_of("a::b").contains("a::c"));
}
