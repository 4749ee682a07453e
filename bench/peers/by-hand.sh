#!/usr/bin/env bash
# A bundle made with curl, pip, Maven, tar and sha256sum.
set -euo pipefail
mkdir out
curl --silent --show-error --fail --parallel --output-dir out --remote-name-all "$MIRROR"/dist/{{jdk,spark,hadoop}.tar.gz,SHA256SUMS}
(cd out && sha256sum --quiet --check SHA256SUMS)
pip download --quiet --disable-pip-version-check --no-cache-dir --index-url "$MIRROR/simple" --dest out/wheels \
	--only-binary :all: --python-version 3.11 --platform "manylinux2014_$(uname -m)" --platform "manylinux_2_28_$(uname -m)" -r requirements.txt
MAVEN_OPTS=-XX:TieredStopAtLevel=1 mvn --batch-mode --quiet --settings settings.xml -Dmaven.repo.local=out/maven -Dmaven.artifact.threads=12 dependency:resolve
tar -c out | tee out.tar | sha256sum >out.tar.sha256
