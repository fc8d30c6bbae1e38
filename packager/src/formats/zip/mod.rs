//! The format `zip` is an archive of the app's folder, or of its `.app`.

mod writer;

use std::io::{BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;

use anyhow::Result;
use rpack_contract::app::layout::INVENTORY;
use zip::ZipArchive;

use writer::{Entry, LOCAL_HEADER, Writer};

use super::common::compress::{Algorithm, Compressor, Stream};
use super::common::mark::{ExistingFile, MARK};
use super::common::tarball::FOLDER_MODE;
use super::descriptor::{FileFormat, Format, Input, Product, file_stem};
use crate::target::Os;
use crate::tree::Tree;

pub const FORMAT: Format = Format {
    name: "zip",
    systems: Os::ALL,
    product: Product::File(FileFormat {
        file_name: |about, target| format!("{}.zip", file_stem(about, target)),
        is_program: false,
        write,
        is_made_by_rpack,
    }),
};

/// A Unix mode tells the kind of file by these bits.
const IS_FOLDER: u32 = 0o040000;
const IS_REGULAR: u32 = 0o100000;

fn write(input: &Input<'_>, path: &Path) -> Result<()> {
    let tree = input.layout.tree.clone().below(&input.layout.folder.root());
    write_tree(&tree, input.request.timestamp, &input.compressor(path), BufWriter::new(fs_err::File::create(path)?))
}

fn write_tree(tree: &Tree, timestamp: u32, compressor: &Compressor, output: impl Write + Seek + Send) -> Result<()> {
    let mut zip = Writer::new(output);
    for folder in tree.folders() {
        zip.begin(Entry { name: format!("{folder}/"), mode: IS_FOLDER | FOLDER_MODE, modified: timestamp, size: 0 })?;
    }
    let files: Vec<_> = tree.files.iter().collect();
    let streams: Vec<_> = files.iter().map(|(path, file)| Stream::of_file(path, file)).collect();
    let mut open_index = None;
    compressor.run(Algorithm::Deflate, &streams, |index, block| {
        if open_index.replace(index) != Some(index) {
            let (path, file) = files[index];
            let modified = file.modified.unwrap_or(timestamp);
            zip.begin(Entry {
                name: path.clone(),
                mode: IS_REGULAR | file.mode(),
                modified,
                size: file.content.size(),
            })?;
        }
        Ok(zip.add(&block)?)
    })?;
    Ok(zip.finish(MARK)?)
}

/// The mark is the comment of the zip, which must also hold an app.
fn is_made_by_rpack(file: &mut ExistingFile) -> Result<bool> {
    if !file.head().starts_with(LOCAL_HEADER) {
        return Ok(false);
    }
    // The comment ends the file. Other zips, of which a folder may hold many, are not opened at all.
    let mut end = [0; MARK.len()];
    file.reader_at(SeekFrom::End(-(MARK.len() as i64)))?.read_exact(&mut end)?;
    if end != MARK.as_bytes() {
        return Ok(false);
    }
    let zip = ZipArchive::new(file.reader()?)?;
    let holds_an_app = zip.file_names_raw().any(|name| name.ends_with(INVENTORY.as_bytes()));
    Ok(zip.comment() == MARK.as_bytes() && holds_an_app)
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use proptest::prelude::*;

    use super::*;
    use crate::formats::common::compress::tests::{compressor, noise};
    use crate::tree::File;

    fn zip_of(tree: &Tree) -> ZipArchive<Cursor<Vec<u8>>> {
        let mut bytes = Cursor::new(Vec::new());
        write_tree(tree, 0, &compressor(), &mut bytes).unwrap();
        ZipArchive::new(bytes).unwrap()
    }

    #[test]
    fn a_zip_may_have_more_entries_than_its_plain_fields_count() {
        let empty_folders = (0..70_000).map(|number| number.to_string()).collect();
        assert_eq!(zip_of(&Tree { empty_folders, ..Tree::default() }).len(), 70_000);
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 32, ..crate::seeded() })]

        #[test]
        fn files_read_back(
            files in prop::collection::btree_map(
                "(d/)?[a-cé ]{1,4}",
                (prop::sample::select(&[0usize, 1, 500, 3 << 20][..]), any::<bool>(), 315_532_800..u32::MAX),
                1..4,
            ),
        ) {
            let mut tree = Tree::default();
            for (path, (size, executable, modified)) in files {
                tree.files.insert(path, File { modified: Some(modified), ..File::new(noise(size, 1), executable) });
            }
            let mut zip = zip_of(&tree);
            for (path, file) in &tree.files {
                let mut entry = zip.by_name(path).unwrap();
                prop_assert_eq!(entry.unix_mode(), Some(IS_REGULAR | file.mode()));
                let stated = entry.last_modified().unwrap();
                let date = crate::formats::common::reproducible::date_time(file.modified.unwrap());
                prop_assert_eq!((stated.year().into(), stated.day(), stated.minute()), (date.year(), date.day(), date.minute()));
                let mut bytes = Vec::new();
                entry.read_to_end(&mut bytes).unwrap();
                prop_assert!(bytes == *file.content.bytes().unwrap());
            }
        }
    }
}
