//! The file `control`, which tells dpkg what a package is and what it depends on.

use crate::app::about::About;
use crate::formats::common::linux_dependencies;
use crate::formats::common::linux_install::{Install, package_name};
use crate::formats::common::vendor::vendor_or_unknown;
use crate::layout::Layout;
use crate::names::one_line;
use crate::{ui, versions};

pub fn text(layout: &Layout<'_>, install: &Install) -> String {
    let about = layout.about;
    let glibc = format!("libc6 (>= {})", linux_dependencies::glibc_version(layout));
    let mut required = vec![glibc.as_str()];
    let mut recommended = Vec::new();
    for dependency in linux_dependencies::beside_glibc(layout) {
        match dependency.debian_packages {
            Some(packages) if dependency.is_required => add_once(&mut required, packages),
            Some(packages) => add_once(&mut recommended, packages),
            None if dependency.is_required => ui::warn(format_args!(
                "the deb cannot depend on {}, since rpack knows no package that has it; ship it with --include, or \
                 tell the app's users to install it",
                dependency.library
            )),
            None => {}
        }
    }
    recommended.retain(|packages| !required.contains(packages));
    let size_in_kib = install.tree.size().div_ceil(1024);

    let fields = [
        ("Package", package_name(about)),
        ("Version", versions::for_linux(&about.version)),
        ("Architecture", layout.target.arch().debian_name().to_owned()),
        ("Maintainer", vendor_or_unknown(about)),
        ("Installed-Size", size_in_kib.to_string()),
        ("Depends", required.join(", ")),
        ("Recommends", recommended.join(", ")),
        ("Section", "misc".to_owned()),
        ("Priority", "optional".to_owned()),
        ("Description", description(about)),
    ];
    let mut text = String::new();
    for (name, value) in fields {
        if !value.is_empty() {
            text += &format!("{name}: {value}\n");
        }
    }
    text
}

/// One package may have several of the libraries.
fn add_once<'a>(list: &mut Vec<&'a str>, packages: &'a str) {
    if !list.contains(&packages) {
        list.push(packages);
    }
}

/// Each line after the summary begins with a space, and an empty one is written as a dot.
fn description(about: &About) -> String {
    let mut text = about.summary();
    let details = about.description.as_deref().unwrap_or_default().trim().lines().skip(1);
    for line in details.map(one_line) {
        text += "\n ";
        text += if line.is_empty() { "." } else { &line };
    }
    text
}
