//! The parts of CycloneDX 1.5 that rpack writes. The specification explains each field.

use serde::{Deserialize, Serialize};

pub const FORMAT_NAME: &str = "CycloneDX";
pub const SPEC_VERSION: &str = "1.5";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Bill {
    pub bom_format: &'static str,
    pub spec_version: &'static str,
    pub serial_number: String,
    /// It counts the revisions of the bill that has this serial number.
    pub version: u32,
    pub metadata: Metadata,
    pub components: Vec<Component>,
    pub dependencies: Vec<Dependency>,
}

#[derive(Serialize)]
pub struct Metadata {
    /// The software that the bill describes.
    pub component: Component,
    pub tools: Tools,
    pub properties: Vec<Property>,
}

/// The programs that made the bill.
#[derive(Serialize)]
pub struct Tools {
    pub components: Vec<Component>,
}

#[derive(Default, Serialize)]
pub struct Component {
    #[serde(rename = "type")]
    pub kind: ComponentKind,
    /// The name by which other parts of the bill refer to it.
    #[serde(rename = "bom-ref", skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub supplier: Option<Supplier>,
    /// Its name in the National Vulnerability Database's scheme.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cpe: Option<String>,
    /// Its package URL, such as `pkg:maven/group/name@version`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub purl: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hashes: Vec<Hash>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub properties: Vec<Property>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub components: Vec<Component>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ComponentKind {
    Application,
    #[default]
    Library,
    Platform,
}

#[derive(Serialize)]
pub struct Supplier {
    pub name: String,
}

#[derive(Serialize)]
pub struct Hash {
    #[serde(rename = "alg")]
    pub algorithm: &'static str,
    pub content: String,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Property {
    pub name: String,
    pub value: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Dependency {
    #[serde(rename = "ref")]
    pub reference: String,
    pub depends_on: Vec<String>,
}

/// What is read of a bill to learn who made it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BillHeading {
    pub bom_format: String,
    pub metadata: HeadingMetadata,
}

#[derive(Deserialize)]
pub struct HeadingMetadata {
    pub properties: Vec<Property>,
}
