use std::ffi::c_void;
use std::path::Path;
use std::ptr::null_mut;

use super::load_library;

pub const LIBRARY_DIRS: [&str; 1] = ["lib"];
/// HotSpot's own `java.library.path` is this variable and then these folders.
pub const LIBRARY_PATH: (&str, &str) =
    ("DYLD_LIBRARY_PATH", "/Library/Java/Extensions:/System/Library/Java/Extensions:/usr/lib/java:.");

/// launchd collects them.
pub fn orphans_are_collected() -> bool {
    true
}

pub fn volunteer_to_be_killed() {}

/// The JDK's libraries look for libjli in the process. Up to Java 11 it has a folder of its own.
pub fn before_loading_libjvm(libraries: &Path) {
    let mut places = ["libjli.dylib", "jli/libjli.dylib"].into_iter();
    std::mem::forget(places.find_map(|place| load_library(&libraries.join(place), true).ok()));
}

/// The first thread belongs to Cocoa, so the launch gets another, and ends the process from there.
pub fn run_beside_event_loop(launch: impl FnOnce() -> i32 + Send) -> i32 {
    std::thread::scope(|scope| {
        scope.spawn(|| std::process::exit(launch()));
        run_event_loop();
    });
    1
}

fn run_event_loop() -> Option<()> {
    type Ref = *mut c_void;
    type Callback = extern "C" fn(Ref, Ref);
    extern "C" fn never(_: Ref, _: Ref) {}
    const FAR_FUTURE: f64 = 1e20;
    const FINISHED: i32 = 1;

    let path = Path::new("/System/Library/Frameworks/CoreFoundation.framework/CoreFoundation");
    let library = &*Box::leak(Box::new(load_library(path, false).ok()?));
    // SAFETY: the types are those of CFRunLoop.h, and this is the process's first thread.
    unsafe {
        let current = library.get::<unsafe extern "C" fn() -> Ref>("CFRunLoopGetCurrent").ok()?;
        let new_timer = library
            .get::<unsafe extern "C" fn(Ref, f64, f64, usize, isize, Callback, Ref) -> Ref>("CFRunLoopTimerCreate")
            .ok()?;
        let add_timer = library.get::<unsafe extern "C" fn(Ref, Ref, Ref)>("CFRunLoopAddTimer").ok()?;
        let run = library.get::<unsafe extern "C" fn(Ref, f64, u8) -> i32>("CFRunLoopRunInMode").ok()?;
        let mode = **library.get::<*const Ref>("kCFRunLoopDefaultMode").ok()?;
        // A loop with nothing to wait for would return at once.
        add_timer(current(), new_timer(null_mut(), FAR_FUTURE, 0.0, 0, 0, never, null_mut()), mode);
        while run(mode, FAR_FUTURE, 0) != FINISHED {}
    }
    Some(())
}
