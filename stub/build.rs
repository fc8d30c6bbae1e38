//! Gives the Linux launcher the library path that `bin/java` has, so that a JNI library linked to
//! `libjawt` loads with no change to the environment.

use std::env;

fn main() {
    if env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        let java_8_arch = match env::var("CARGO_CFG_TARGET_ARCH").as_deref() {
            Ok("aarch64") => "aarch64",
            _ => "amd64",
        };
        println!("cargo::rustc-link-arg-bins=-Wl,-rpath,$ORIGIN/jre/lib:$ORIGIN/jre/lib/{java_8_arch}");
    }
}
