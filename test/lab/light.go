package lab

import (
	"context"
	"fmt"
	"os"
	"strings"
)

// lightScript follows bootScript, and makes sshd the host's first process.
const lightScript = `exec nsenter --net="$network" unshare --uts --pid --kill-child sh -ec '
	hostname "$0"
	cd root
	mount -t proc proc proc
	mount -t tmpfs tmpfs run
	mount -t tmpfs tmpfs dev
	for device in null zero random urandom tty; do : >dev/$device; mount --bind /dev/$device dev/$device; done
	ln -s /proc/self/fd dev/fd
	mkdir run/sshd
	pivot_root . mnt
	umount --lazy /mnt
	exec /usr/sbin/sshd -D -e' "$name"
`

func (h *Host) sshdListens() bool {
	sockets, _ := os.ReadFile(fmt.Sprintf("/proc/%d/net/tcp", h.systemd))
	name, _ := os.ReadFile(fmt.Sprintf("/proc/%d/comm", h.systemd))
	return string(name) == "sshd\n" && strings.Contains(string(sockets), "00000000:0016")
}

// configureLight names every neighbour in advance. The kernel learns at most 1,024, in all namespaces together.
func (n *Node) configureLight(ctx context.Context) error {
	commands := []string{"link set lo up", "link set eth0 addrgenmode none", "link set eth0 up", "address add " + n.Address + "/24 dev eth0"}
	neighbours := []*Node{n.lab.Admin}
	for _, host := range n.lab.Hosts {
		neighbours = append(neighbours, host.Node)
	}
	for _, other := range neighbours {
		commands = append(commands, fmt.Sprintf("neighbour add %s lladdr %s dev eth0 nud permanent", other.Address, other.hardwareAddress()))
	}
	return ip(ctx, n.Namespace, commands...)
}
