//! Any bytes can be read as a jimage, and a resource that unpacks has the size that the index states.
#![no_main]

use rpack_java_files::jimage::Jimage;

/// Reading more resources of one input would only slow the search.
const MAX_RESOURCES: usize = 20;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(jimage) = Jimage::parse(bytes) else { return };
    let Ok(entries) = jimage.entries() else { return };
    for entry in entries.iter().take(MAX_RESOURCES) {
        jimage.zlib_stream(&entry.location);
        if let Ok(resource) = jimage.read(&entry.location) {
            assert_eq!(resource.len(), entry.location.size);
        }
    }
});
