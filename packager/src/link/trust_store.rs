//! Writes the runtime's `cacerts`. A JDK's own is often a link to its machine's store, with private CAs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rustls_pki_types::CertificateDer;
use rustls_pki_types::pem::PemObject;
use sha1::{Digest, Sha1};

use crate::error::Hint;
use crate::sha256;

/// These describe the JKS format, which every Java version reads.
const JKS_MAGIC: u32 = 0xFEED_FEED;
const JKS_VERSION: u32 = 2;
const TRUSTED_CERTIFICATE_TAG: u32 = 2;
const CHECKSUM_PHRASE: &str = "Mighty Aphrodite";

const CUSTOMARY_PASSWORD: &str = "changeit";
/// Each entry states when it was added. A fixed date keeps the output the same from run to run.
const DATE_ADDED: u64 = 0;
/// An alias has this many hex digits of its certificate's digest.
const ALIAS_DIGITS: usize = 16;
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// Returns a key store with Mozilla's roots and the certificates in the `extra` files.
pub fn build(extra: &[PathBuf]) -> Result<Vec<u8>> {
    let mut aliases = BTreeMap::new();
    for path in extra {
        let certificates = read_certificates(path)
            .with_context(|| format!("{} holds no usable certificate", path.display()))
            .hint("--ca-cert takes X.509 certificates in PEM or DER form")?;
        for certificate in certificates {
            aliases.insert(certificate.to_vec(), format!("added-{}", short_digest(&certificate)));
        }
    }
    for root in webpki_root_certs::TLS_SERVER_ROOT_CERTS {
        // Java applies its strictest rules to chains that end in an alias with this suffix.
        aliases.insert(root.to_vec(), format!("mozilla-{} [jdk]", short_digest(root)));
    }
    Ok(write_jks(&aliases))
}

fn short_digest(certificate: &[u8]) -> String {
    sha256::of_bytes(certificate)[..ALIAS_DIGITS].to_owned()
}

fn read_certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>> {
    let bytes = fs_err::read(path)?;
    let text = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&bytes);
    let mut certificates: Vec<_> = CertificateDer::pem_slice_iter(text).collect::<Result<_, _>>()?;
    // A file with nothing in PEM form is taken as one certificate in DER form.
    if certificates.is_empty() {
        certificates.push(bytes.into());
    }
    // One entry that Java cannot parse would void the whole store, so each is parsed here first.
    let mut parsed = rustls::RootCertStore::empty();
    for certificate in &certificates {
        parsed.add(certificate.clone())?;
    }
    Ok(certificates)
}

/// Takes the alias of each certificate, by the certificate's bytes.
fn write_jks(aliases: &BTreeMap<Vec<u8>, String>) -> Vec<u8> {
    let mut store = Vec::new();
    store.extend(JKS_MAGIC.to_be_bytes());
    store.extend(JKS_VERSION.to_be_bytes());
    store.extend((aliases.len() as u32).to_be_bytes());
    for (certificate, alias) in aliases {
        store.extend(TRUSTED_CERTIFICATE_TAG.to_be_bytes());
        write_text(alias, &mut store);
        store.extend(DATE_ADDED.to_be_bytes());
        write_text("X.509", &mut store);
        store.extend((certificate.len() as u32).to_be_bytes());
        store.extend(certificate);
    }
    let password: Vec<u8> = CUSTOMARY_PASSWORD.encode_utf16().flat_map(u16::to_be_bytes).collect();
    let checksum = Sha1::new().chain_update(password).chain_update(CHECKSUM_PHRASE).chain_update(&store).finalize();
    store.extend(checksum);
    store
}

fn write_text(text: &str, store: &mut Vec<u8>) {
    store.extend((text.len() as u16).to_be_bytes());
    store.extend(text.as_bytes());
}
