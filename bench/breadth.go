package main

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
)

// measurement is an entry of dist/breadth.json.
type measurement struct {
	Input   string  `json:"input"`
	Command string  `json:"command"`
	Seconds float64 `json:"seconds"`
	// CPU and MiB cover the command and the processes that it waited for.
	CPU float64 `json:"cpu_seconds"`
	MiB int     `json:"peak_mib"`
}

// measure runs a command once. before is what starts it, if anything does.
func (b *bench) measure(input, before, label, command string) {
	m := measurement{Input: input, Command: label}
	m.Seconds = b.timed("%s /usr/bin/time -o usage -f '%%U %%S %%M' %s >output", before, command)
	var user, system float64
	get(fmt.Sscan(b.sh("tail -n1 usage"), &user, &system, &m.MiB))
	m.CPU, m.MiB = user+system, m.MiB>>10
	fmt.Printf("%-20s %-16s %7.2f s %7.2f s of CPU %5d MiB\n", m.Input, m.Command, m.Seconds, m.CPU, m.MiB)
	save(b, "breadth.json", m, func(old measurement) bool { return old.Input == m.Input && old.Command == m.Command })
}

// everyCommand takes bundle.toml through all that handles a bundle. It keeps no more than two copies on disk.
// With cold, each command reads its input from the disk, as it must once that is too large for the page cache.
func (b *bench) everyCommand(input string, cold bool) {
	step := func(label, command string) {
		if cold {
			b.sh(`sync; find . -maxdepth 1 -type f -size +1M -exec dd if={} iflag=nocache count=0 status=none \;`)
		}
		b.measure(input, "", label, strings.ReplaceAll(command, "TRUST", trusted))
	}
	step("lock", "ferry-bundle lock")
	step("build", "ferry-bundle build -o b.tar "+signed)
	b.sh("rm b.tar")
	step("build again", "ferry-bundle build -o b.tar "+signed)
	if cold { // how the machine itself scales
		step("cat", "sh -c 'cat b.tar >/dev/null'")
		step("cp and sync", "sh -c 'cp --reflink=never --sparse=never b.tar copy.tar; sync copy.tar'")
		b.sh("rm copy.tar")
	}
	step("inspect", "ferry-install inspect b.tar")
	step("verify", "ferry-install verify b.tar TRUST")
	step("report", "ferry-install report b.tar TRUST -o report.html")
	step("sbom", "ferry-install sbom b.tar TRUST -o sbom.json")
	step("diff", "ferry-install diff b.tar b.tar")
	step("build --since", "ferry-bundle build --since b.tar -o delta.tar "+signed)
	step("merge", "ferry-install merge b.tar delta.tar TRUST -o merged.tar")
	b.sh("rm -f merged.tar second*; ferry-bundle keygen --out second")
	step("sign", "ferry-bundle sign b.tar --key second")
	if !b.alone {
		b.withRegistry(func(address string) {
			step("push", "ferry-install push b.tar TRUST http://"+address)
			step("push again", "ferry-install push b.tar TRUST http://"+address)
		})
	}
	b.sh("rm b.tar")
	step("build --parity", "ferry-bundle build --parity 5 -o b.tar "+signed)
	b.sh("printf damage | dd of=b.tar bs=1M seek=30 conv=notrunc")
	step("repair", "ferry-install repair b.tar TRUST -o fixed.tar")
	b.sh("rm b.tar* delta.tar report.html sbom.json")
}

func (b *bench) applyLocally(input string) {
	const apply = `ferry-install apply --local --prefix "$PWD/prefix" fixed.tar --no-start ` + trusted
	b.measure(input, "", "apply", apply)
	b.measure(input, "", "apply again", apply)
	b.sh("rm -r prefix fixed.tar bundle.lock")
}

// withRegistry runs Debian's docker-registry on loopback.
func (b *bench) withRegistry(work func(address string)) {
	listener := get(new(net.ListenConfig).Listen(b.ctx, "tcp4", "127.0.0.1:0"))
	address := listener.Addr().String()
	must(listener.Close())
	b.write("registry.yml", "version: 0.1\nlog: {level: error, accesslog: {disabled: true}}\nstorage: {filesystem: {rootdirectory: %s/registry}}\nhttp: {addr: %q}\n", b.dir, address)
	registry := exec.CommandContext(b.ctx, "docker-registry", "serve", b.dir+"/registry.yml")
	must(registry.Start())
	defer func() {
		_, _ = registry.Process.Kill(), registry.Wait()
		progress("  the registry used %.1f s of CPU", (registry.ProcessState.UserTime() + registry.ProcessState.SystemTime()).Seconds())
		must(os.RemoveAll(b.dir + "/registry"))
	}()
	b.sh("curl --silent --retry 9 --retry-connrefused http://%s/v2/", address)
	work(address)
}
