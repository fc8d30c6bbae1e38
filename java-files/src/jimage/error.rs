//! Why a jimage cannot be read.

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("it is cut off")]
    CutOff,
    #[error("it is not a little-endian jimage file")]
    NotAJimage,
    #[error("its index is damaged or it is cut off")]
    DamagedIndex,
    #[error("a resource is too large")]
    ResourceTooLarge,
    #[error("a resource has the wrong size")]
    WrongSize,
    #[error("a class is damaged")]
    DamagedClass,
    #[error(transparent)]
    DamagedZlibStream(#[from] libdeflater::DecompressionError),
    /// The file need not be damaged: it may come from a Java that is newer than this crate.
    #[error("version {major}.{minor} of the jimage format is unknown")]
    UnknownVersion { major: u16, minor: u16 },
    /// The file need not be damaged: it may come from a Java that is newer than this crate.
    #[error("the compression `{0}` is unknown")]
    UnknownCompression(String),
}
