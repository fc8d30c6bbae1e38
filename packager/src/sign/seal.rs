//! The ad-hoc seal of a macOS bundle: a hash of each file, for which its main program vouches.

use anyhow::Result;
use plist::Value;
use rayon::prelude::*;
use sha1::{Digest, Sha1};

use super::macho::{self, Sealed};
use crate::layout::Package;
use crate::layout::bundle::{self, dictionary};
use crate::sha256;
use crate::tree::{self, Content};

pub const PATH: &str = "Contents/_CodeSignature/CodeResources";

/// Apple's standard rules, the only ones that Gatekeeper accepts: pattern, flag and weight.
const RULES: [(&str, &str, f64); 5] = [
    ("^Resources/", "", 0.0),
    ("^Resources/.*\\.lproj/", "optional", 1000.0),
    ("^Resources/.*\\.lproj/locversion.plist$", "omit", 1100.0),
    ("^Resources/Base\\.lproj/", "", 1010.0),
    ("^version.plist$", "", 0.0),
];
const RULES_2: [(&str, &str, f64); 13] = [
    (".*\\.dSYM($|/)", "", 11.0),
    ("^(.*/)?\\.DS_Store$", "omit", 2000.0),
    (
        "^(Frameworks|SharedFrameworks|PlugIns|Plug-ins|XPCServices|Helpers|MacOS|Library/(Automator|Spotlight|LoginItems))/",
        "nested",
        10.0,
    ),
    ("^.*", "", 0.0),
    ("^Info\\.plist$", "omit", 20.0),
    ("^PkgInfo$", "omit", 20.0),
    ("^Resources/", "", 20.0),
    RULES[1],
    RULES[2],
    RULES[3],
    ("^[^/]+$", "nested", 10.0),
    ("^embedded\\.provisionprofile$", "", 20.0),
    ("^version\\.plist$", "", 20.0),
];

pub fn add(package: &mut Package<'_>) -> Result<()> {
    let (identifier, main) = (bundle::identifier(package), package.launchers[0].path.clone());
    let is_omitted = |path: &str| path.ends_with(".lproj/locversion.plist");
    let resources =
        package.tree.files.par_iter().filter(|(path, _)| path.starts_with(bundle::HOME) && !is_omitted(path));
    let hashes: Vec<_> =
        resources.map(|(path, file)| Ok((path.clone(), hashes_of(&file.content)?))).collect::<Result<_>>()?;

    let (mut files, mut files_2) = (Vec::new(), Vec::new());
    for (path, (sha1, sha256)) in &hashes {
        let optional = (path.contains(".lproj/") && !path.starts_with("Contents/Resources/Base.lproj/"))
            .then(|| ("optional", true.into()));
        let (path, sha1) = (&path["Contents/".len()..], Value::Data(sha1.clone()));
        files.push((path, optional.clone().map_or(sha1.clone(), |optional| dictionary([("hash", sha1), optional]))));
        // Only the new rules leave out the Finder's own files.
        if tree::file_name(path) != ".DS_Store" {
            files_2.push((path, dictionary([("hash2", Value::Data(sha256.clone()))].into_iter().chain(optional))));
        }
    }
    for helper in &package.launchers[1..] {
        let (signed, cdhash) = macho::sign(&package.tree.files[&helper.path].content, &helper.name, None)?;
        package.tree.put_executable(&helper.path, signed);
        let requirement = format!("cdhash H\"{}\"", hex::encode(cdhash));
        files_2.push((
            &helper.path["Contents/".len()..],
            dictionary([("cdhash", Value::Data(cdhash.to_vec())), ("requirement", requirement.into())]),
        ));
    }

    let seal = [
        ("files", dictionary(files)),
        ("files2", dictionary(files_2)),
        ("rules", rules(&RULES)),
        ("rules2", rules(&RULES_2)),
    ];
    let resources = bundle::to_xml(&dictionary(seal))?;
    let info_plist = package.tree.files[bundle::INFO].content.bytes()?;
    let (signed, _) = macho::sign(
        &package.tree.files[&main].content,
        &identifier,
        Some(Sealed { info_plist: &info_plist, resources: &resources }),
    )?;
    package.tree.put_executable(main, signed);
    package.tree.put(PATH, resources);
    Ok(())
}

/// SHA-1 for the old list, SHA-256 for the new.
fn hashes_of(content: &Content) -> Result<(Vec<u8>, Vec<u8>)> {
    struct Sha1Writer(Sha1);
    impl std::io::Write for Sha1Writer {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            self.0.update(bytes);
            Ok(bytes.len())
        }

        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }
    let mut both = sha256::Sha256Writer::new(Sha1Writer(Sha1::new()));
    content.write_to(&mut both)?;
    let (sha1, sha256) = both.finish();
    Ok((sha1.0.finalize().to_vec(), hex::decode(sha256)?))
}

fn rules(rules: &[(&'static str, &'static str, f64)]) -> Value {
    dictionary(rules.iter().map(|&(pattern, flag, weight)| {
        let flag = (!flag.is_empty()).then(|| (flag, true.into()));
        (
            pattern,
            if weight == 0.0 { true.into() } else { dictionary([("weight", weight.into())].into_iter().chain(flag)) },
        )
    }))
}
