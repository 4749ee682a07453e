#!/usr/bin/env bash
# An install with parallel-scp, sha256sum and tar. $1 is the folder of tarballs; hosts and ssh_config are in this one.
set -euo pipefail
everywhere=(--hosts hosts --par 100 --timeout 0 --extra-args "-F ssh_config")
parallel-scp "${everywhere[@]}" "$1"/* "$PEERS"/ansible/templates/* /var/tmp/
parallel-ssh "${everywhere[@]}" --inline --send-input sudo bash -e <<'END'
cd /var/tmp
sha256sum --quiet --check SHA256SUMS
useradd --system hdfs
useradd --system spark
mkdir -p /opt/stack/conf
for archive in *.tar.gz; do tar -C /opt/stack -xzf "$archive"; done
for template in *.j2; do
	sed "s/{{ master }}/master/; s/{{ inventory_hostname }}/$HOSTNAME/" "$template" >"/opt/stack/conf/${template%.j2}"
done
systemctl enable /opt/stack/conf/*.service
END
