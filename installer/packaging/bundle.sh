#!/usr/bin/env bash
# bundle.sh BUILD FOLDER [--strip]
# Makes the content of the tarball: an installation with all that it needs of this system, so that it runs on any other.
set -euo pipefail
build=$1
folder=$2
libraries=$folder/lib/millrace
system=/usr/lib/x86_64-linux-gnu
taken=()

# take PLACE FILE...
take() {
    mkdir -p "$libraries/$1"
    cp --recursive --dereference "${@:2}" "$libraries/$1"
    taken+=("${@:2}")
}

cmake --install "$build" --prefix "$folder" "${@:3}" >/dev/null
mv "$folder/bin/millrace" "$libraries/millrace"
install -s "$build/millrace_launcher" "$folder/bin/millrace"

# What is loaded by name, which ldd cannot see.
take plugins/platforms "$system"/qt6/plugins/platforms/libq{xcb,offscreen}.so
take plugins/platforminputcontexts "$system"/qt6/plugins/platforminputcontexts/libcompose*.so
take plugins/imageformats "$system/qt6/plugins/imageformats/libqsvg.so"
take plugins/sqldrivers "$system/qt6/plugins/sqldrivers/libqsqlite.so"
take mariadb "$system"/libmariadb3/plugin/{caching_sha2_password,client_ed25519,sha256_password}.so
take . "$system/gconv" /etc/ssl/certs/ca-certificates.crt
take locale /usr/lib/locale/C.utf8
take fonts /usr/share/fonts/opentype/inter/Inter-{Regular,Italic,Medium,SemiBold,Bold}.otf
take fonts /usr/share/fonts/truetype/jetbrains-mono/JetBrainsMono-{Regular,Italic,Bold}.ttf
cp "$(dirname "${BASH_SOURCE[0]}")/fonts.conf" "$libraries"

mapfile -t needed < <(LD_LIBRARY_PATH=$libraries ldd "$libraries/millrace" "$libraries"/{plugins/*,mariadb}/*.so |
    grep -oE '\s/(usr/)?lib(64)?/\S+' | tr -d ' \t' | sort -u)
take . "${needed[@]}"

# The notice of each package that something was taken from, and the versions, by which Debian has their sources.
notices=$folder/share/doc/millrace/licences/debian
mkdir -p "$notices"
mapfile -t real < <(realpath "${taken[@]}")
mapfile -t packages < <({
    # dpkg knows a file under only one of the two folders.
    dpkg --search "${real[@]}" "${real[@]#/usr}" 2>/dev/null || true
    echo ca-certificates:
} | grep -v '^diversion' | cut -d: -f1 | sort -u)
for package in "${packages[@]}"; do
    [[ ! -e /usr/share/doc/$package/copyright ]] || cp "/usr/share/doc/$package/copyright" "$notices/$package.txt"
done
cp --recursive --dereference /usr/share/common-licenses "$notices"
dpkg-query --show --showformat '${Package} from the source ${source:Package} ${source:Version}\n' "${packages[@]}" >"$notices/VERSIONS"
