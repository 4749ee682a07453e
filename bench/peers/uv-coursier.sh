#!/usr/bin/env bash
# by-hand.sh with the fastest resolvers. uv has no command to download wheels, so curl takes those that it picks.
set -euo pipefail
mkdir -p out/wheels
curl --silent --show-error --fail --parallel --output-dir out --remote-name-all "$MIRROR"/dist/{{jdk,spark,hadoop}.tar.gz,SHA256SUMS}
(cd out && sha256sum --quiet --check SHA256SUMS)
uv pip compile --quiet --no-config --cache-dir cache --default-index "$MIRROR/simple" --only-binary :all: \
	--python-version 3.11 --python-platform "$(uname -m)-manylinux_2_28" --output-file pylock.toml requirements.txt
awk -F'"' '/^name = / { wanted = 1 } wanted && $2 ~ /\.whl$/ { print $2; wanted = 0 }' pylock.toml |
	xargs curl --silent --show-error --fail --parallel --output-dir out/wheels --remote-name-all
read -ra packages <<<"$PACKAGES"
java -XX:TieredStopAtLevel=1 -cp "$COURSIER_JARS/*" coursier.cli.Coursier fetch --quiet --cache "$PWD/out/maven" --no-default --repository "$MIRROR/maven" --parallel 12 "${packages[@]}"
tar -c out | tee out.tar | sha256sum >out.tar.sha256
