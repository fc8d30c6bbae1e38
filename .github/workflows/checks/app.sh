#!/usr/bin/env bash
# Verifies and starts a bundle and a single file with Apple's own tools, on macOS.
#   app.sh RPACK
rpack=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
# shellcheck source=.github/workflows/checks/common.sh
source "$(dirname "$0")/common.sh"

"$rpack" "${app[@]}" --gui --format dir,zip --file-association txt
# Finder unpacks a download as ditto does, which may store an é in another form than the zip has.
ditto -x -k dist/*.zip unzipped
for bundle in dist/check.app unzipped/check.app; do
    codesign --verify --deep --strict --verbose "$bundle"
    plutil -lint "$bundle/Contents/Info.plist"
    "$bundle/Contents/MacOS/check" "$PWD/direct.txt"
    holds direct.txt "1.0.0 packed"
    # open fails if the app has ended before it begins to wait, so the report alone decides.
    open -n -W "$bundle" --args "$PWD/opened.txt" || true
    holds opened.txt "1.0.0 packed"
    rm direct.txt opened.txt
done

"$rpack" "${app[@]}" --format single -o single
for single in single/check-*; do
    codesign --verify --strict --verbose "$single"
    "$single" "$PWD/single.txt"
    holds single.txt "1.0.0 packed"
done
