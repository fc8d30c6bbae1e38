//! `oci`: an image layout in a tar file, with the `manifest.json` that older Docker needs.

mod base;
mod base_files;
mod fitness;
mod logins;
mod minimal;
mod registry;

use std::collections::HashSet;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;
use indicatif::ProgressBar;
use rpack_contract::app::layout::settings_path;
use rpack_contract::app::settings::Settings;
use serde_json::{Value, json};
use tempfile::TempPath;
use time::format_description::well_known::Rfc3339;

use super::common::gzip::GzipWriter;
use super::common::json;
use super::common::linux_install::{self, Install};
use super::common::mark::{ExistingFile, MARK};
use super::common::reproducible::date_time;
use super::common::tarball::Tarball;
use super::descriptor::{FileFormat, Format, Input, Product, file_stem};
use crate::sha256::{self, Sha256Writer};
use crate::target::Os;
use crate::tree::{Content, Tree};

const MANIFEST_TYPE: &str = "application/vnd.oci.image.manifest.v1+json";
const INDEX_TYPE: &str = "application/vnd.oci.image.index.v1+json";
const CONFIG_TYPE: &str = "application/vnd.oci.image.config.v1+json";
const LAYER_TYPE: &str = "application/vnd.oci.image.layer.v1.tar+gzip";
const REF_NAME: &str = "org.opencontainers.image.ref.name";
/// The number that distroless images use for "nonroot".
const USER: u32 = 65532;
const USER_HOME: &str = "home/nonroot";

struct Blob {
    media_type: String,
    /// In hex.
    sha256: String,
    content: Content,
}

impl Blob {
    fn of_json(media_type: &str, value: &Value) -> Self {
        let bytes = value.to_string();
        Self { media_type: media_type.to_owned(), sha256: sha256::of_bytes(bytes.as_bytes()), content: bytes.into() }
    }

    fn descriptor(&self) -> Value {
        let digest = format!("sha256:{}", self.sha256);
        json!({ "mediaType": self.media_type, "digest": digest, "size": self.content.size() })
    }

    fn path(&self) -> String {
        format!("blobs/sha256/{}", self.sha256)
    }
}

/// An image as it grows, layer by layer.
struct Image {
    config: Value,
    layers: Vec<Blob>,
    /// The files of our own layers.
    temporary: Vec<TempPath>,
}

struct Layers<'a> {
    image: Image,
    folder: &'a Path,
    timestamp: u32,
    bar: ProgressBar,
}

type LayerWriter = Tarball<Sha256Writer<GzipWriter<Sha256Writer<std::fs::File>>>>;

impl Layers<'_> {
    fn add(&mut self, what: &str, fill: impl FnOnce(&mut LayerWriter) -> Result<()>) -> Result<()> {
        let (file, path) = tempfile::NamedTempFile::new_in(self.folder)?.into_parts();
        let mut tarball =
            Tarball::new(Sha256Writer::new(GzipWriter::new(Sha256Writer::new(file))?), self.timestamp, &self.bar);
        fill(&mut tarball)?;
        let (gzip, diff_id) = tarball.finish()?.finish();
        let sha256 = gzip.finish()?.finish().1;
        self.image.layers.push(Blob { media_type: LAYER_TYPE.into(), sha256, content: Content::from_disk(&path)? });
        self.image.temporary.push(path);
        push(&mut self.image.config["rootfs"]["diff_ids"], format!("sha256:{diff_id}").into());
        // A history must tell of every layer or of none.
        if self.image.config["history"].is_array() {
            push(&mut self.image.config["history"], json!({ "created_by": format!("rpack: {what}") }));
        }
        Ok(())
    }
}

fn push(list: &mut Value, item: Value) {
    *list = list.as_array().into_iter().flatten().cloned().chain([item]).collect();
}

pub const FORMAT: Format = Format {
    name: "oci",
    systems: &[Os::Linux],
    is_solid: false,
    product: Product::File(FileFormat {
        file_name: |about, target| format!("{}.oci.tar", file_stem(about, target)),
        is_program: false,
        write,
        is_made_by_rpack,
    }),
};

fn write(input: &Input<'_>, path: &Path) -> Result<()> {
    let layout = input.layout;
    let (request, install) = (input.request, Install::of(layout)?);
    let from_host = request.base_image.is_none() && layout.target.is_host();
    let image = match from_host {
        true => Image { config: json!({ "history": [] }), layers: Vec::new(), temporary: Vec::new() },
        false => base::load(layout, request)?,
    };
    let folder = path.with_file_name("");
    let mut layers = Layers { image, folder: &folder, timestamp: request.timestamp, bar: input.progress_bar(path) };
    if from_host {
        let system = minimal::system(layout)?;
        layers.add("system libraries", |layer| {
            layer.add_tree(&system).and_then(|()| layer.add_folder("tmp", 0o1777, 0))
        })?;
    }

    // What changes least comes first, so that a new version of the app reuses those layers.
    let mut app = layout.tree.clone();
    for (index, launcher) in (0..).zip(&layout.launchers) {
        app.put(settings_path(index), Settings { self_warming: false, ..launcher.settings.clone() }.to_text());
    }
    let mut take = |is_taken: &dyn Fn(&String) -> bool| {
        Tree { files: app.files.extract_if(.., |path, _| is_taken(path)).collect(), ..Tree::default() }
            .below(&install.app_home)
    };
    let code = &layout.launchers[0].settings.code;
    let dependency_jars: HashSet<&String> = code.iter().filter(|path| **path != layout.main_code).collect();
    let (runtime, dependencies) =
        (take(&|path| path.starts_with("jre/")), take(&|path| dependency_jars.contains(path)));
    layers.add("runtime", |layer| layer.add_tree(&runtime))?;
    if !dependencies.files.is_empty() {
        layers.add("dependencies", |layer| layer.add_tree(&dependencies))?;
    }
    let mut app = app.below(&install.app_home);
    app.empty_folders.extend(["home".to_owned(), "usr/bin".to_owned()]);
    layers.add("app", |layer| {
        layer.add_tree(&app)?;
        layer.add_folder(USER_HOME, 0o755, USER)?;
        layer.add_links(&install.tree)
    })?;

    let mut image = layers.image;
    configure(&mut image.config, input, &format!("/{}/{}", install.app_home, layout.main_launcher().path))?;
    write_archive(&image, input, path)
}

fn configure(config: &mut Value, input: &Input<'_>, launcher: &str) -> Result<()> {
    let layout = input.layout;
    let (request, about) = (input.request, layout.about);
    let mut env = config["config"]["Env"].take();
    for default in ["PATH=/usr/local/bin:/usr/bin:/bin", "LANG=C.UTF-8", &format!("HOME=/{USER_HOME}")] {
        let name = &default[..=default.find('=').unwrap_or(0)];
        if !env.as_array().into_iter().flatten().any(|set| set.as_str().is_some_and(|set| set.starts_with(name))) {
            push(&mut env, default.into());
        }
    }
    let labels = [
        ("title", Some(&about.name)),
        ("version", Some(&about.version)),
        ("vendor", about.vendor.as_ref()),
        ("description", about.description.as_ref()),
        ("licenses", about.license.as_ref()),
    ];
    let labels: Value = labels
        .into_iter()
        .filter_map(|(key, text)| Some((format!("org.opencontainers.image.{key}"), text?.clone())))
        .collect();
    // With no shell before it, the JVM is process 1 and gets the signals.
    config["config"] = json!({
        "User": format!("{USER}:{USER}"), "Entrypoint": [launcher], "Env": env,
        "WorkingDir": format!("/{USER_HOME}"), "Labels": labels,
    });
    config["created"] = date_time(request.timestamp).format(&Rfc3339)?.into();
    config["architecture"] = layout.target.arch().debian_name().into();
    config["os"] = "linux".into();
    config["rootfs"]["type"] = "layers".into();
    Ok(())
}

fn write_archive(image: &Image, input: &Input<'_>, path: &Path) -> Result<()> {
    let layout = input.layout;
    let config = Blob::of_json(CONFIG_TYPE, &image.config);
    let layers: Vec<Value> = image.layers.iter().map(Blob::descriptor).collect();
    let manifest = Blob::of_json(
        MANIFEST_TYPE,
        &json!({ "schemaVersion": 2, "mediaType": MANIFEST_TYPE, "config": config.descriptor(), "layers": layers }),
    );
    let words = layout.about.version.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '.');
    let tag = words.map(|word| word.trim_matches('.')).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    let tag = if tag.is_empty() { "latest" } else { &tag };
    let reference = format!("{}:{tag}", linux_install::package_name(layout.about));
    let mut descriptor = manifest.descriptor();
    descriptor["platform"] = json!({ "os": "linux", "architecture": layout.target.arch().debian_name() });
    descriptor["annotations"] =
        json!({ REF_NAME: tag, "io.containerd.image.name": format!("docker.io/library/{reference}") });

    let mut files = Tree::default();
    files.put("oci-layout", json!({ "imageLayoutVersion": "1.0.0" }).to_string());
    let index = json!({
        "schemaVersion": 2, "mediaType": INDEX_TYPE, "manifests": [descriptor], "annotations": { "comment": MARK },
    });
    files.put("index.json", index.to_string());
    let layer_paths: Vec<String> = image.layers.iter().map(Blob::path).collect();
    files.put(
        "manifest.json",
        json!([{ "Config": config.path(), "RepoTags": [reference], "Layers": layer_paths }]).to_string(),
    );
    for blob in image.layers.iter().chain([&config, &manifest]) {
        files.put(blob.path(), blob.content.clone());
    }
    let output = BufWriter::with_capacity(1 << 17, fs_err::File::create(path)?);
    let mut archive = Tarball::new(output, input.request.timestamp, &ProgressBar::hidden());
    archive.add_tree(&files)?;
    Ok(archive.finish()?.flush()?)
}

/// The mark is an annotation of the index.
fn is_made_by_rpack(file: &mut ExistingFile) -> Result<bool> {
    let mut archive = tar::Archive::new(file.reader()?);
    for entry in archive.entries_with_seek()? {
        let entry = entry?;
        // Somebody who archives an unpacked image of rpack's leaves their user name in it.
        if entry.header().username_bytes().is_some_and(|name| !name.is_empty()) {
            return Ok(false);
        }
        if *entry.path_bytes() == *b"index.json" {
            let index: Value = json::read_limited(entry)?;
            return Ok(index["annotations"]["comment"] == MARK);
        }
    }
    Ok(false)
}
