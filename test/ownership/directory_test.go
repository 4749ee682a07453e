//go:build matrix

package ownership

import (
	"testing"

	"ferry/test/lab"
)

// startDirectory loads an LDAP server on the host's loopback, and configures sssd and nslcd as its clients.
const startDirectory = `systemctl stop slapd nslcd sssd
mkdir -p /srv/ldap; cd /srv/ldap
printf '%s\n' 'include /etc/ldap/schema/'{core,cosine,nis}.schema 'modulepath /usr/lib/ldap' 'moduleload back_mdb' \
	'database mdb' 'suffix dc=corp' 'directory /srv/ldap' >slapd.conf
{
	printf 'dn: dc=corp\nobjectClass: domain\ndc: corp\n\n'
	uid=50000
	for name in modeller scorer 1000; do
		printf 'dn: uid=%s,dc=corp\nobjectClass: account\nobjectClass: posixAccount\ncn: user\nuidNumber: %d\ngidNumber: 50000\nhomeDirectory: /tmp\n\n' $name $((++uid))
	done
	printf 'dn: cn=analysts,dc=corp\nobjectClass: posixGroup\ngidNumber: 50000\n'
} | slapadd -f slapd.conf
printf '[Service]\nType=forking\nExecStart=/usr/sbin/slapd -f /srv/ldap/slapd.conf -h ldap://127.0.0.1\n' >/etc/systemd/system/directory.service
printf 'uri ldap://127.0.0.1\nbase dc=corp\nreconnect_retrytime 1\n' >/etc/nslcd.conf
printf '%s\n' '[sssd]' 'domains = corp' '[domain/corp]' 'id_provider = ldap' 'auth_provider = none' 'ldap_uri = ldap://127.0.0.1' \
	'ldap_search_base = dc=corp' 'ldap_id_use_start_tls = false' >/etc/sssd/sssd.conf
chmod 600 /etc/sssd/sssd.conf
systemctl daemon-reload`

func TestDirectoryAccountsWorkAndAreNeverShadowed(t *testing.T) {
	c := newTestCluster(t, lab.Options{LDAP: true}, "edge")
	bundle := c.buildFilesBundle()
	c.runScript("edge", startDirectory)
	useSource := func(source, command string) {
		t.Helper()
		c.runScript("edge", `sed -i -E 's/^(passwd|group):.*/\1: files `+source+`/' /etc/nsswitch.conf; systemctl reset-failed; `+command)
	}
	const expectNoLocalEntry = `test "$(grep -cE '^(modeller|scorer|analysts|1000|.*@corp):' /etc/passwd /etc/group | xargs)" = '/etc/passwd:0 /etc/group:0'`

	c.header, c.footer = "accounts = {users_group = 'analysts'}", "[[user]]\nname = 'modeller'\n"
	for _, outage := range []struct{ source, command string }{{"sss", "true"}, {"sss", "systemctl start sssd"}, {"ldap", "true"}, {"ldap", "systemctl start nslcd"}} {
		useSource(outage.source, outage.command)
		c.runInstaller("apply", bundle).Expect(4, "modeller was not found", "analysts was not found", "NSS source "+outage.source)
		c.runScript("edge", expectNoLocalEntry)
	}

	// analysts is the user's primary group, whose entry lists no member.
	useSource("ldap", "systemctl start directory; systemctl restart nslcd")
	c.runInstaller("apply", bundle).OK()
	c.runInstaller("apply").Expect(0, "Nothing changed")
	c.header, c.footer = "", "[[user]]\nname = 'batch'\n[[user]]\nname = '1000'\n"
	c.runInstaller("apply").OK()
	// 1000 is also the uid of the lab's login.
	c.runScript("edge", "grep -x 'ferry-users:.*:batch,1000' /etc/group; id -Gn 1000 | grep 'analysts.*ferry-users'")

	useSource("sss", "echo 'use_fully_qualified_names = true' >>/etc/sssd/sssd.conf; echo 'case_sensitive = false' >>/etc/sssd/sssd.conf; systemctl restart sssd")
	for name, message := range map[string]string{"typo@corp": "typo@corp was not found", "50002": "50002 was not found", "Scorer@corp": "canonical name scorer@corp"} {
		c.footer = "[[user]]\nname = '" + name + "'\n"
		c.runInstaller("check").Expect(4, message)
	}
	c.footer = "[[user]]\nname = 'scorer@corp'\n[[user]]\nname = 'second-batch'\n"
	c.runInstaller("apply").OK()
	c.runScript("edge", "id -Gn scorer@corp | grep ferry-users; grep ^second-batch: /etc/passwd; "+expectNoLocalEntry)
}
