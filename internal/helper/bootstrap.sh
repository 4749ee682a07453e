# Starts the helper with bash and coreutils alone. $1 is the kept installer and $2 the subcommand.
set -eu
uname -m
read -r digest size
# The digest's length says which SHA-2 it is.
matches() { [ "$("sha$((4 * ${#digest}))sum" <"$1")" = "$digest  -" ]; }
from_peer() {
  printf %s "$ticket" | timeout 10 bash -c 'exec 7<>"/dev/tcp/$0" && cat >&7 && exec head -c "$1" <&7' "${source/://}" "$size"
}

if [ -x "$1" ] && [ -O "$1" ] && { [ "$digest" = kept ] || matches "$1"; }; then
  echo kept
  exec "$1" "$2"
fi
echo send
[ "$digest" != kept ] || exit 0

# The copy is unlinked before a byte arrives, so nothing stays behind however this ends.
# "test -x" fails on a noexec mount.
for folder in "${1%/*}" "${1%/*/*}" "${HOME:-}" /var/tmp /tmp /run /dev/shm; do
  [ -d "$folder" ] && file=$(mktemp -p "$folder" .ferry.XXXXXXXX 2>/dev/null) || continue
  chmod 700 "$file"
  if [ -x "$file" ]; then
    exec 9<"$file"
    rm "$file"
    while read -r source ticket && [ "$source" != ssh ]; do
      from_peer >/proc/self/fd/9 2>/dev/null && matches /proc/self/fd/9 && break
      echo send
    done
    if [ "$source" = ssh ]; then
      head -c "$size" >/proc/self/fd/9
      matches /proc/self/fd/9 || { echo "the helper changed on its way to this host" >&2; exit 1; }
    fi
    [ -n "$source" ] || exit 1
    echo sent
    exec /proc/self/fd/9 "$2"
  fi
  rm "$file"
done
echo "no folder here is both writable and mounted without noexec; make ${1%/*} one" >&2
exit 1
