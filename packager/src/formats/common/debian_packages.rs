//! Names the Debian packages that have the libraries which apps' own native code often links to.

/// Each line has a library, and the packages that have it, with `|` between a new name and an old one.
const PACKAGES: &str = "\
libGL.so.1 libgl1
libEGL.so.1 libegl1
libGLESv2.so.2 libgles2
libGLU.so.1 libglu1-mesa
libOpenCL.so.1 ocl-icd-libopencl1
libXcursor.so.1 libxcursor1
libXfixes.so.3 libxfixes3
libXss.so.1 libxss1
libXt.so.6 libxt6t64 | libxt6
libatk-1.0.so.0 libatk1.0-0t64 | libatk1.0-0
libatomic.so.1 libatomic1
libblas.so.3 libblas3
libbz2.so.1.0 libbz2-1.0
libcairo-gobject.so.2 libcairo-gobject2
libcairo.so.2 libcairo2
libcrypt.so.1 libcrypt1
libcrypto.so.3 libssl3t64 | libssl3
libcups.so.2 libcups2t64 | libcups2
libcurl.so.4 libcurl4t64 | libcurl4
libdbus-1.so.3 libdbus-1-3
libexpat.so.1 libexpat1
libffi.so.8 libffi8
libfreetype.so.6 libfreetype6
libgdk-3.so.0 libgtk-3-0t64 | libgtk-3-0
libgdk-x11-2.0.so.0 libgtk2.0-0t64 | libgtk2.0-0
libgdk_pixbuf-2.0.so.0 libgdk-pixbuf-2.0-0 | libgdk-pixbuf2.0-0
libgfortran.so.5 libgfortran5
libgio-2.0.so.0 libglib2.0-0t64 | libglib2.0-0
libglib-2.0.so.0 libglib2.0-0t64 | libglib2.0-0
libgmodule-2.0.so.0 libglib2.0-0t64 | libglib2.0-0
libgmp.so.10 libgmp10
libgobject-2.0.so.0 libglib2.0-0t64 | libglib2.0-0
libgomp.so.1 libgomp1
libgthread-2.0.so.0 libglib2.0-0t64 | libglib2.0-0
libgtk-4.so.1 libgtk-4-1
libgtk-x11-2.0.so.0 libgtk2.0-0t64 | libgtk2.0-0
libharfbuzz.so.0 libharfbuzz0b
liblapack.so.3 liblapack3
liblzma.so.5 liblzma5
libncurses.so.6 libncurses6
libncursesw.so.6 libncursesw6
libnotify.so.4 libnotify4
libnspr4.so libnspr4
libnss3.so libnss3
libopenal.so.1 libopenal1
libpam.so.0 libpam0g
libpango-1.0.so.0 libpango-1.0-0
libpangocairo-1.0.so.0 libpangocairo-1.0-0
libpangoft2-1.0.so.0 libpangoft2-1.0-0
libpng16.so.16 libpng16-16t64 | libpng16-16
libpulse.so.0 libpulse0
libsecret-1.so.0 libsecret-1-0
libsqlite3.so.0 libsqlite3-0
libssl.so.3 libssl3t64 | libssl3
libsystemd.so.0 libsystemd0
libtinfo.so.6 libtinfo6
libudev.so.1 libudev1
libusb-1.0.so.0 libusb-1.0-0
libuuid.so.1 libuuid1
libvulkan.so.1 libvulkan1
libwayland-client.so.0 libwayland-client0
libxcb.so.1 libxcb1
libxkbcommon.so.0 libxkbcommon0
libxml2.so.2 libxml2
libzstd.so.1 libzstd1";

pub fn with_library(library: &str) -> Option<&'static str> {
    PACKAGES.lines().find_map(|line| line.strip_prefix(library)?.strip_prefix(' '))
}
