# shellcheck shell=bash
# The checks source this. It builds check.jar in a new folder, and goes there.
set -euxo pipefail

checks=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
cd "$(mktemp -d)"
cp "$checks/Check.java" .
javac --release 17 Check.java
jar cfe check.jar Check Check.class
printf packed >café.txt
# shellcheck disable=SC2016,SC2034 # The launcher fills in the folder, and the checks use the list.
app=(check.jar --include café.txt --jvm-option '-Dcheck.home=${APPHOME}')

# holds FILE TEXT
holds() {
    test "$(cat "$1")" = "$2"
}
