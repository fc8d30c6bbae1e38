#![no_main]

use rpack::jdk::jimage::Image;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(image) = Image::parse(bytes) else { return };
    for (_, _, location) in image.resources().unwrap_or_default().into_iter().take(20) {
        image.zlib_stream(&location);
        assert!(image.read(&location).map_or(true, |resource| resource.len() == location.size));
    }
});
