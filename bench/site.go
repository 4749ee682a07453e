package main

import (
	"fmt"
	"os"
	"strings"

	"ferry/test/lab"
)

// site is a lab, with cluster.toml for Ferry and hosts and ssh_config for the peers.
type site struct {
	*lab.Lab
	// admin goes before a command that runs on the admin's machine.
	admin string
}

// hostNames has a master, and workers for the rest.
func hostNames(count int) []string {
	names := []string{"master"}
	for i := 1; i < count; i++ {
		names = append(names, fmt.Sprint("worker", i))
	}
	return names
}

// onLab boots bare hosts for some work, and removes them after it.
func (b *bench) onLab(options lab.Options, names []string, work func(site)) {
	l := get(options.Start(b.ctx, names...))
	defer func() { must(l.Close()) }()
	b.writeCluster("cluster.toml", l, l.Hosts)
	b.write("hosts", "%s\n", strings.Join(names, "\n"))
	// The peers share connections, and get the cipher that Ferry picks, which is faster than OpenSSH's first choice.
	b.write("ssh_config", "%s\tCiphers aes128-gcm@openssh.com\n\tControlMaster auto\n\tControlPersist 60\n\tControlPath %s/%%n.socket\n",
		get(os.ReadFile(l.SSHConfig)), l.Dir)
	work(site{l, "nsenter --net=/run/netns/" + l.Admin.Namespace})
}

// writeCluster gives each host the role that its name starts with. A host that is alone is a worker too.
func (b *bench) writeCluster(file string, l *lab.Lab, hosts []*lab.Host) {
	text := fmt.Sprintf("name = \"bench\"\n[ssh]\nuser = %q\nkey = %q\nknown_hosts = %q\n[trust]\nsigners = \"allowed_signers\"\n", lab.User, l.Key, l.KnownHosts)
	for _, host := range hosts {
		roles := fmt.Sprintf("%q", strings.TrimRight(host.Name, "0123456789"))
		if len(hosts) == 1 {
			roles += `, "worker"`
		}
		// All hosts share this machine's memory and disk.
		text += fmt.Sprintf("[[host]]\nname = %q\naddress = %q\nroles = [%s]\nmemory = \"4GiB\"\n", host.Name, host.Address, roles)
	}
	b.write(file, "%s[config.hdfs-site]\n\"dfs.datanode.du.reserved.pct\" = 0\n", text)
}

// requireOnAll fails unless a script passes on every host.
func (b *bench) requireOnAll(s site, script string) {
	for _, host := range s.Hosts {
		if output, err := host.Root(b.ctx, script).CombinedOutput(); err != nil {
			must(fmt.Errorf("%s: %s: %w\n%s", host.Name, script, err, output))
		}
	}
}
