#!/bin/sh
# Checks a Ferry bundle with GNU tar, ssh-keygen and sha256sum, and runs nothing from it.
set -euf
stop() { echo "Not checked: $1" >&2; exit 2; }
refuse() { rm -f ferry-install-x86_64 ferry-install-aarch64 || :; echo "REFUSED: $1 Run nothing from it." >&2; exit 3; }

[ $# = 2 ] && [ -w . ] || stop "in an empty folder of yours, run: sh check-bundle.sh BUNDLE.tar allowed_signers"
bundle=$1 trust=$2 signed=no
for file; do [ -r "$file" ] && [ ! -d "$file" ] || stop "cannot read $file"; done
case $bundle in *.tar.[0-9][0-9][0-9]) stop "this is one part. Join the parts with cat, and check the whole." ;; esac
! tar -tf "$bundle" delta.json >/dev/null 2>&1 || stop "this is a delta. Verify it with the ferry-install that you already checked."

# 1. A trusted key has signed the sums.
tar -xOf "$bundle" SHA256SUMS >SHA256SUMS || refuse "The file is cut short, damaged or not a bundle."
for name in $(tar -tf "$bundle" signatures); do
  tar -xOf "$bundle" -- "$name" >signature || refuse "The bundle's signatures are damaged."
  for who in $(ssh-keygen -Y find-principals -f "$trust" -s signature); do
    ssh-keygen -Y verify -f "$trust" -I "$who" -n ferry-bundle -s signature <SHA256SUMS && signed=yes
  done
done
[ $signed = yes ] || refuse "No trusted key has signed this bundle."

# 2. The installers and indexes match the sums.
while read -r _ name; do tar -xOf "$bundle" "$name" >"$name" || refuse "The bundle did not yield $name."; done <SHA256SUMS
sha256sum -c --quiet SHA256SUMS || refuse "The bundle's installer or index is not as it was signed."

# 3. Hashing every blob gives the signed list of blobs again.
tar -xf "$bundle" --to-command='set -- $(sha256sum)
  [ "$TAR_FILENAME" = "blobs/sha256/$1" ] && echo "$1  $TAR_FILENAME" || echo altered' blobs >BLOBSUMS &&
  sha256sum -c --status SHA256SUMS || refuse "The bundle's content is not as it was signed."
echo "The bundle is sound. Make this machine's ferry-install-ARCH executable, and use it."
