package main

import (
	"encoding/json"
	"fmt"

	"ferry/test/lab"
)

const applyStack = "ferry-install apply stack.tar --no-start"

func installedAt(folder string) string {
	return "cd " + folder + " && test -x jdk/bin/java && ls spark/jars/spark-core_* hadoop/share/hadoop/common/hadoop-common-*"
}

// install gives each run four hosts that have just booted.
func (b *bench) install() {
	tarballs := b.tarballs()
	b.stackBundle(tarballs)
	// unchanged is what a contender prints when it runs again. One that has no such run has none.
	installer := func(name, result, command, folder, unchanged string) contender {
		return contender{name, result, func(note func(string, float64)) {
			b.onLab(lab.Options{Python: true}, hostNames(4), func(s site) {
				note(name, b.timed("%s %s", s.admin, command))
				b.requireOnAll(s, installedAt(folder))
				if unchanged != "" && b.wants("noop-vs-ansible") {
					note(name+" again", b.timed("%s %s >again.log", s.admin, command))
					b.sh("%s again.log", unchanged)
				}
			})
		}}
	}
	contenders := []contender{
		installer("ferry", "", applyStack, "/opt/ferry/current", "grep -q 'Nothing changed'"),
		installer("script", "install-vs-script", fmt.Sprintf(`"$PEERS/script.sh" %q`, tarballs), "/opt/stack", ""),
		timing("inflating alone", "install-vs-inflating", func() float64 { return inflating(tarballs, 4) }),
	}
	if b.wants("install-vs-ansible") || b.wants("noop-vs-ansible") {
		playbook := fmt.Sprintf(`env LC_ALL=C.UTF-8 ANSIBLE_CONFIG="$PEERS/ansible/ansible.cfg" ANSIBLE_SSH_ARGS="-F $PWD/ssh_config" \
			ansible-playbook -i hosts -e tarballs=%q "$PEERS/ansible/install.yml"`, tarballs)
		contenders = append(contenders, installer("ansible", "", playbook, "/opt/stack", `awk '/changed=0/ { n++ } END { exit n != 4 }'`))
	}
	all := b.race(b.runs, contenders...)
	b.compare("install-vs-ansible", all, "ansible", "ferry")
	b.compare("install-vs-script", all, "script", "ferry")
	b.compare("install-vs-inflating", all, "inflating alone", "ferry")
	b.compare("noop-vs-ansible", all, "ansible again", "ferry again")
}

func (b *bench) relay() {
	b.stackBundle(b.tarballs())
	shaped := func(count int) contender {
		return timing(fmt.Sprint("ferry on ", count), "", func() (seconds float64) {
			b.onLab(lab.Options{}, hostNames(count), func(s site) {
				must(s.Admin.Shape(b.ctx, "100mbit"))
				for _, host := range s.Hosts {
					must(host.Shape(b.ctx, "100mbit"))
				}
				seconds = b.timed("%s %s", s.admin, applyStack)
				b.requireOnAll(s, installedAt("/opt/ferry/current"))
			})
			return seconds
		})
	}
	b.compare("relay-vs-one-copy", b.race(b.runs, shaped(8), shaped(1)), "ferry on 8", "ferry on 1")
}

// manyHosts has two clusters in one lab, each installed beforehand. Plain ssh shows how the lab itself scales.
func (b *bench) manyHosts() {
	b.stackBundle(b.hollowTarballs())
	names := append(hostNames(109), "master2")
	b.onLab(lab.Options{Light: true}, names, func(s site) {
		cluster := func(hosts []*lab.Host) contender {
			file := fmt.Sprint(len(hosts), ".toml")
			b.writeCluster(file, s.Lab, hosts)
			b.sh("%s %s -c %s", s.admin, applyStack, file)
			return timing(fmt.Sprint("ferry on ", len(hosts)), "", func() float64 {
				return b.timed("%[1]s ferry-install check -c %[2]s; %[1]s ferry-install apply --no-start -c %[2]s | grep 'Nothing changed'", s.admin, file)
			})
		}
		plain := func(hosts []*lab.Host) contender {
			list := fmt.Sprint(len(hosts), ".hosts")
			var names string
			for _, host := range hosts {
				names += host.Name + "\n"
			}
			b.write(list, "%s", names)
			return timing(fmt.Sprint("ssh on ", len(hosts)), "ssh-100-vs-10", func() float64 {
				return b.timed(`%s parallel-ssh --hosts %s --par 100 --timeout 0 --extra-args "-F ssh_config -S none" sudo sha512sum /opt/ferry/ferry-install`, s.admin, list)
			})
		}
		many, few := s.Hosts[:100], s.Hosts[100:]
		all := b.race(b.runs, cluster(many), cluster(few), plain(many), plain(few))
		b.compare("hosts-100-vs-10", all, "ferry on 100", "ferry on 10")
		b.compare("ssh-100-vs-10", all, "ssh on 100", "ssh on 10")
	})
}

// startUp runs once, since it takes minutes and has no peer. The steps that wait for JVMs count wholly as theirs.
func (b *bench) startUp() {
	b.demoBundle()
	b.onLab(lab.Options{}, append(hostNames(3), "edge"), func(s site) {
		total := b.timed("%s ferry-install apply demo.tar --json >apply.json", s.admin)
		var applied struct{ Seconds map[string]float64 }
		must(json.Unmarshal([]byte(b.sh("cat apply.json")), &applied))
		progress("  %.1f s, by step: %v", total, applied.Seconds)
		jvms := applied.Seconds["start"] + applied.Seconds["smoke"]
		if jvms == 0 {
			must(fmt.Errorf("apply names no step start or smoke: %v", applied.Seconds))
		}
		b.compare("start-up", times{"ferry's share": {total - jvms}, "the JVMs' share": {jvms}}, "ferry's share", "the JVMs' share")
	})
}
