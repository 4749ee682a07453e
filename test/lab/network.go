package lab

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
)

const namespaceDir = "/run/netns"

// Node is a machine on the lab's network. Its addresses, from the ranges kept for documentation,
// exist only in the lab's namespaces.
type Node struct {
	Name              string
	Address, Address6 string
	// Namespace is its name for "ip netns".
	Namespace string

	lab    *Lab
	number int
}

func (l *Lab) node(name string, number int) *Node {
	return &Node{
		Name: name, Address: fmt.Sprintf("192.0.2.%d", number), Address6: fmt.Sprintf("2001:db8::%d", number),
		Namespace: namespacePrefix(l.name) + name, lab: l, number: number,
	}
}

func namespacePrefix(labName string) string { return "ferry-lab." + labName + "." }

// Command prepares a program of this machine to run on the node's network.
func (n *Node) Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, "nsenter", append([]string{"--net=" + n.namespacePath(), "--", program}, args...)...)
}

func (n *Node) namespacePath() string { return filepath.Join(namespaceDir, n.Namespace) }

func (l *Lab) switchNamespace() string { return namespacePrefix(l.name) + "switch" }

func (l *Lab) makeSwitch(ctx context.Context) error {
	if err := ip(ctx, "", "netns add "+l.switchNamespace()); err != nil {
		return err
	}
	return ip(ctx, l.switchNamespace(), "link add br0 up type bridge")
}

// plugIn gives the node a new network stack, with eth0 on the switch. Its hardware address never
// changes, so neighbours find it again at once after a reboot.
func (n *Node) plugIn(ctx context.Context) error {
	port := fmt.Sprintf("port%d", n.number)
	if exists(n.namespacePath()) {
		if err := ip(ctx, n.lab.switchNamespace(), "link delete "+port); err != nil {
			return err
		}
		if err := ip(ctx, "", "netns delete "+n.Namespace); err != nil {
			return err
		}
	}
	if err := ip(ctx, "", "netns add "+n.Namespace); err != nil {
		return err
	}
	if err := ip(ctx, n.lab.switchNamespace(),
		fmt.Sprintf("link add %s type veth peer name eth0 address %s netns %s", port, n.hardwareAddress(), n.Namespace),
		"link set "+port+" master br0 up"); err != nil {
		return err
	}
	if n.lab.options.Light {
		return n.configureLight(ctx)
	}
	return ip(ctx, n.Namespace, "link set lo up", "link set eth0 up",
		"address add "+n.Address+"/24 dev eth0", "address add "+n.Address6+"/64 dev eth0 nodad")
}

func (n *Node) hardwareAddress() string { return fmt.Sprintf("02:00:00:00:00:%02x", n.number) }

// Shape limits the node's link, in each direction, to a rate as tc(8) writes it.
func (n *Node) Shape(ctx context.Context, rate string) error {
	for namespace, device := range map[string]string{n.Namespace: "eth0", n.lab.switchNamespace(): fmt.Sprintf("port%d", n.number)} {
		if err := run(exec.CommandContext(ctx, "tc", "-netns", namespace, "qdisc", "replace", "dev", device, "root", "tbf", "rate", rate, "burst", "256k", "latency", "20ms")); err != nil {
			return err
		}
	}
	return nil
}

// ip runs commands of ip(8) in a namespace, or in this machine's for "".
func ip(ctx context.Context, namespace string, commands ...string) error {
	cmd := exec.CommandContext(ctx, "ip", "-batch", "-")
	if namespace != "" {
		cmd = exec.CommandContext(ctx, "ip", "-netns", namespace, "-batch", "-")
	}
	cmd.Stdin = strings.NewReader(strings.Join(commands, "\n") + "\n")
	return run(cmd)
}
