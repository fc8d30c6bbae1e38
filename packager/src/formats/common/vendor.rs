//! Names an app's vendor in the packages that must have one.

use crate::app::about::About;
use crate::names::one_line;

/// Returns one line of text that is never empty.
pub fn vendor_or_unknown(about: &About) -> String {
    let vendor = one_line(about.vendor.as_deref().unwrap_or_default());
    if vendor.is_empty() { "Unknown".to_owned() } else { vendor }
}
