//! Passes the linker what a launcher needs on each system.

use std::env;

fn main() {
    let os = env::var("CARGO_CFG_TARGET_OS").unwrap_or_default();
    let arch = env::var("CARGO_CFG_TARGET_ARCH").unwrap_or_default();
    if os == "linux" {
        // This is the library path that `bin/java` has, by which a JNI library finds `libjawt`.
        let java_8_arch = if arch == "aarch64" { "aarch64" } else { "amd64" };
        let libraries = "$ORIGIN/jre/lib";
        println!("cargo::rustc-link-arg-bins=-Wl,-rpath,{libraries}:{libraries}/{java_8_arch}");
    }
    if os == "macos" {
        // This leaves room for the load command of a signature, which the packager adds.
        println!("cargo::rustc-link-arg-bins=-Wl,-headerpad,0x100");
    }
}
