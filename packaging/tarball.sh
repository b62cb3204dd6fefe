#!/usr/bin/env bash
# usage: tarball.sh PREFIX
# Makes PREFIX.tar.gz from an installed tree, with every library that it needs beyond glibc.
set -euo pipefail
prefix=$1
bundled=$prefix/lib/lapse/bundled
oldest_glibc=2.28
glibc_libraries='^(libc|libm|libdl|libpthread|librt|ld-linux.*)[.]so'

die() {
    echo "tarball: $*" >&2
    exit 1
}

binaries() {
    find "$prefix"/{bin,lib} -type f \( -name '*.so*' -o -path "$prefix/bin/*" \)
}

# needed FILE... prints the name and path of each library that the loader would load, except glibc's.
needed() {
    env -u LD_LIBRARY_PATH ldd "$@" |
        awk -v skip="$glibc_libraries" '$2 == "=>" && $1 !~ skip {
            name = $1; sub(/.* => /, ""); sub(/ \(0x.*/, ""); print name, $0 }' | sort -u
}

bundle() {
    local name=$1 path=$2 package
    path=$(realpath -e "$path") || die "the library $name was not found"
    package=$(dpkg-query -S "$path") || die "no package has $path, so its licence is unknown"
    package=${package%%:*}
    install -D -m 644 "$path" "$bundled/$name"
    install -D -m 644 "/usr/share/doc/$package/copyright" \
        "$prefix/share/doc/lapse/bundled/$name.LICENSE"
}

# Only paths from the file's own folder, so that nothing leads back to this machine.
set_run_path() {
    local lib
    lib=$(realpath --relative-to "$(dirname "$1")" "$prefix/lib")
    patchelf --set-rpath "\$ORIGIN/$lib:\$ORIGIN/$lib/lapse/bundled" "$1"
}

check_glibc() {
    local newest
    newest=$({ echo $oldest_glibc && objdump -p "$1" | sed -n 's/.* GLIBC_\([0-9.]*\)$/\1/p'; } |
        sort -V | tail -n 1)
    [[ $newest == "$oldest_glibc" ]] ||
        die "$1 needs glibc $newest. Make the tarball on an older system, such as Debian 12"
}

mapfile -t files < <(binaries)
while read -r name path; do
    [[ $name == liblapse.so* ]] || bundle "$name" "$path"
done < <(needed "${files[@]}")

mapfile -t files < <(binaries)
for file in "${files[@]}"; do
    set_run_path "$file"
    check_glibc "$file"
done
outside=$(needed "${files[@]}" | grep -vF " $prefix/" || true)
[[ ! $outside ]] || die "these would be loaded from outside the tree: $outside"

tar -C "$(dirname "$prefix")" --owner=0 --group=0 --numeric-owner --sort=name \
    -czf "$prefix.tar.gz" "$(basename "$prefix")"
