//! Menu entries, icons and file types for Linux desktops, by the freedesktop.org specifications.

use anyhow::Result;
use minijinja::{Value, context};

use super::{Package, PlacedLauncher};
use crate::request::Association;
use crate::request::naming::{one_line, slug};
use crate::template;
use crate::tree::Tree;

/// What belongs below `share/`. `command` tells how the desktop is to call a launcher.
pub fn files(package: &Package<'_>, command: impl Fn(&PlacedLauncher) -> String) -> Result<Tree> {
    let (request, about) = (package.request, package.about);
    let mut share = Tree::default();
    for (index, launcher) in package.launchers.iter().enumerate() {
        let is_own = index == 0;
        let file_types = request.associations.iter().map(|association| mime_type(package, association));
        let schemes = request.url_schemes.iter().map(|scheme| format!("x-scheme-handler/{scheme}"));
        let mime_types: String = file_types.chain(schemes).filter(|_| is_own).map(|name| name + ";").collect();
        if !launcher.gui && mime_types.is_empty() {
            continue;
        }
        let arguments = match (mime_types.is_empty(), request.url_schemes.is_empty()) {
            (true, _) => "",
            (false, true) => " %F",
            (false, false) => " %U",
        };
        let entry = context! {
            name => escape(&launcher.title),
            comment => Some(about.summary()).filter(|summary| *summary != one_line(&launcher.title)).map(|summary| escape(&summary)),
            command => escape(&quote(&command(launcher))) + arguments,
            icon => if package.icon.is_some() { about.identifier.as_str() } else { "application-x-executable" },
            gui => launcher.gui,
            mime_types => mime_types,
            window_class => escape(&launcher.window_class),
        };
        let id =
            if is_own { about.identifier.clone() } else { format!("{}.{}", about.identifier, slug(&launcher.name)) };
        share.put(format!("applications/{id}.desktop"), template::render(rpack_templates::DESKTOP_ENTRY, entry)?);
    }

    for (size, png) in
        package.icon.iter().filter(|_| !share.files.is_empty()).flat_map(|icon| &icon.pngs).collect::<Vec<_>>()
    {
        share.put(format!("icons/hicolor/{size}x{size}/apps/{}.png", about.identifier), png.clone());
    }
    if !request.associations.is_empty() {
        let describe = |association: &Association| {
            let description =
                package.describe(association).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
            context! { mime_type => mime_type(package, association), extension => association.extension.as_str(), description => description }
        };
        let types: Vec<Value> = request.associations.iter().map(describe).collect();
        share.put(
            format!("mime/packages/{}.xml", about.identifier),
            template::render(rpack_templates::MIME_INFO, context! { types => types })?,
        );
    }
    Ok(share)
}

fn mime_type(package: &Package<'_>, association: &Association) -> String {
    association.mime_type.clone().unwrap_or_else(|| {
        format!("application/x-{}-{}", slug(&package.about.name), association.extension.to_lowercase())
    })
}

/// For any value.
fn escape(text: &str) -> String {
    one_line(text).replace('\\', "\\\\")
}

/// For a word of `Exec`, before [`escape`].
fn quote(word: &str) -> String {
    if word.chars().all(|letter| letter.is_alphanumeric() || "/._-+".contains(letter)) {
        return word.to_owned();
    }
    let escaped = ["\\", "\"", "`", "$"]
        .iter()
        .fold(word.replace('%', "%%"), |word, special| word.replace(special, &format!("\\{special}")));
    format!("\"{escaped}\"")
}
