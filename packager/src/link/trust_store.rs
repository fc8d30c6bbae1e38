//! The runtime's `cacerts`. A JDK's own is often a link to its machine's store, with private CAs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rustls_pki_types::CertificateDer;
use rustls_pki_types::pem::PemObject;
use sha1::{Digest, Sha1};

use crate::error::Hint;
use crate::sha256;

/// Mozilla's roots and those in `extra`, as a JKS key store, which every Java version reads.
pub fn build(extra: &[PathBuf]) -> Result<Vec<u8>> {
    let mut certificates = BTreeMap::new();
    for path in extra {
        let added = read(path).with_context(|| format!("{} holds no usable certificate", path.display()));
        for certificate in added.hint("--ca-cert takes X.509 certificates in PEM or DER form")? {
            certificates.insert(certificate.to_vec(), "added-{}");
        }
    }
    // Java applies its strictest rules to chains that end in an alias with this suffix.
    certificates
        .extend(webpki_root_certs::TLS_SERVER_ROOT_CERTS.iter().map(|root| (root.to_vec(), "mozilla-{} [jdk]")));

    const MAGIC: u32 = 0xFEED_FEED;
    const FORMAT_VERSION: u32 = 2;
    const TRUSTED_CERTIFICATE: u32 = 2;
    let text = |text: &str| [&(text.len() as u16).to_be_bytes(), text.as_bytes()].concat();
    let mut store = [MAGIC, FORMAT_VERSION, certificates.len() as u32].map(u32::to_be_bytes).concat();
    for (certificate, alias) in certificates {
        store.extend(TRUSTED_CERTIFICATE.to_be_bytes());
        store.extend(text(&alias.replace("{}", &sha256::of_bytes(&certificate)[..16])));
        store.extend(0u64.to_be_bytes()); // When it was added.
        store.extend(text("X.509"));
        store.extend((certificate.len() as u32).to_be_bytes());
        store.extend(certificate);
    }
    // The format's check sum: over the customary password and a fixed phrase.
    let password: Vec<u8> = "changeit".encode_utf16().flat_map(u16::to_be_bytes).collect();
    store.extend(Sha1::new().chain_update(password).chain_update("Mighty Aphrodite").chain_update(&store).finalize());
    Ok(store)
}

fn read(path: &Path) -> Result<Vec<CertificateDer<'static>>> {
    let bytes = fs_err::read(path)?;
    let text = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes);
    let mut certificates = CertificateDer::pem_slice_iter(text).collect::<Result<Vec<_>, _>>()?;
    if certificates.is_empty() {
        certificates.push(bytes.into());
    }
    // One entry that Java cannot parse would void the whole store.
    let mut parsed = rustls::RootCertStore::empty();
    certificates.iter().try_for_each(|certificate| parsed.add(certificate.clone()))?;
    Ok(certificates)
}
