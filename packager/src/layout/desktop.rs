//! Menu entries, icons and file types for Linux desktops, by the freedesktop.org specifications.

mod file_types;

use anyhow::Result;
use minijinja::{Value, context};

use file_types::{Definition, FileTypes};

use super::laid_out::{Layout, PlacedLauncher};
use crate::names::{one_line, slug};
use crate::template;
use crate::tree::Tree;

/// What belongs below `share/`. `command` tells how the desktop is to call a launcher.
pub fn files(layout: &Layout<'_>, command: impl Fn(&PlacedLauncher) -> String) -> Result<Tree> {
    let (request, about) = (layout.request, layout.about);
    let mut share = Tree::default();
    let file_types = FileTypes::of(layout);
    let schemes = request.url_schemes.iter().map(|scheme| format!("x-scheme-handler/{scheme}"));
    let opened: String = file_types.opened.iter().cloned().chain(schemes).map(|name| name + ";").collect();
    for (index, launcher) in layout.launchers.iter().enumerate() {
        let is_own = index == 0;
        let mime_types = if is_own { opened.as_str() } else { "" };
        if !launcher.gui && mime_types.is_empty() {
            continue;
        }
        let arguments = match (mime_types.is_empty(), request.url_schemes.is_empty()) {
            (true, _) => "",
            (false, true) => " %F",
            (false, false) => " %U",
        };
        let summary = about.summary();
        let comment = if summary == one_line(&launcher.title) { String::new() } else { escape(&summary) };
        let entry = context! {
            name => escape(&launcher.title),
            comment => comment,
            command => escape(&quote(&command(launcher))) + arguments,
            icon => if layout.icon.is_some() { about.identifier.as_str() } else { "application-x-executable" },
            gui => launcher.gui,
            mime_types => mime_types,
            window_class => escape(&launcher.window_class),
        };
        let id =
            if is_own { about.identifier.clone() } else { format!("{}.{}", about.identifier, slug(&launcher.name)) };
        share.put(format!("applications/{id}.desktop"), template::render(rpack_templates::DESKTOP_ENTRY, entry)?);
    }

    if let Some(icon) = layout.icon
        && !share.files.is_empty()
    {
        for (size, png) in &icon.pngs {
            share.put(format!("icons/hicolor/{size}x{size}/apps/{}.png", about.identifier), png.clone());
        }
    }
    if !file_types.defined.is_empty() {
        let types: Vec<Value> = file_types.defined.iter().map(template_values).collect();
        let xml = template::render(rpack_templates::MIME_INFO, context! { types => types })?;
        share.put(format!("mime/packages/{}.xml", about.identifier), xml);
    }
    Ok(share)
}

fn template_values(definition: &Definition) -> Value {
    let description = definition.description.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    context! {
        mime_type => definition.mime_type.as_str(),
        description => description,
        parent => definition.parent.as_str(),
        extension => definition.extension.as_str(),
        weight => definition.weight(),
    }
}

/// Keeps text literal in any value of a desktop entry.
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
