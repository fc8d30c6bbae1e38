//! Adds the list of an app's files to it. [`Inventory`] has the format.

use anyhow::Result;
use rayon::prelude::*;
use rpack_contract::app::inventory::Inventory;
use rpack_contract::app::layout::INVENTORY;

use super::laid_out::Layout;

/// `signed_later` are the files whose digests cannot be known yet, since the seal covers this list too.
pub fn add(layout: &mut Layout<'_>, signed_later: Vec<String>) -> Result<()> {
    let files = layout.tree.largest_first().into_iter().par_bridge();
    let digests = files.map(|(path, file)| Ok((path.clone(), Some(file.content.digest()?.to_owned()))));
    let mut inventory =
        Inventory { digests: digests.collect::<Result<_>>()?, folders: layout.tree.empty_folders.clone() };
    for path in signed_later {
        inventory.digests.insert(path, None);
    }
    layout.tree.put(layout.folder.in_home(INVENTORY), inventory.to_text());
    Ok(())
}
