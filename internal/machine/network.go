package machine

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"ferry/internal/node"
)

const (
	resolveTimeout = 3 * time.Second
	parallelProbes = 256
)

func describeNetwork(ctx context.Context, questions node.Questions, facts *node.Facts) (err error) {
	if facts.Listening, err = listeningPorts(); err != nil {
		return err
	}
	hostsFile, _ := readText("/etc/hosts")
	return describeAddresses(ctx, append(listedIn(hostsFile, questions.LocalNames), questions.Names...), facts)
}

func listedIn(hostsFile string, names []string) []string {
	words := map[string]bool{}
	for word := range strings.FieldsSeq(strings.ToLower(strings.ReplaceAll(hostsFile, "#", " "))) {
		words[strings.TrimSuffix(word, ".")] = true
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !words[strings.ToLower(strings.TrimSuffix(name, "."))] })
}

func describeAddresses(ctx context.Context, names []string, facts *node.Facts) error {
	addresses, err := net.InterfaceAddrs()
	if err != nil {
		return err
	}
	for _, address := range addresses {
		if network, ok := address.(*net.IPNet); ok && network.IP.To4() != nil && network.IP.IsGlobalUnicast() {
			facts.Addresses = append(facts.Addresses, network.IP.String())
		}
	}
	ctx, cancel := context.WithTimeout(ctx, resolveTimeout)
	defer cancel()
	var reverse sync.WaitGroup
	defer reverse.Wait()
	reverse.Go(func() {
		facts.ReverseNames = probeAll(facts.Addresses, func(address string) ([]string, bool) {
			found, err := net.DefaultResolver.LookupAddr(ctx, address)
			return found, err == nil
		})
	})
	facts.Resolved = probeAll(names, func(name string) (found []string, ok bool) {
		ips, _ := net.DefaultResolver.LookupIP(ctx, "ip4", name)
		for _, ip := range ips {
			found = append(found, ip.String())
		}
		return found, len(found) > 0
	})
	return nil
}

func listeningPorts() ([]int, error) {
	proc, err := procfs.NewDefaultFS()
	if err != nil {
		return nil, err
	}
	var ports []int
	for _, read := range []func() (procfs.NetTCP, error){proc.NetTCP, proc.NetTCP6} { //nolint:staticcheck // its successor needs a kernel module that hosts may lack
		sockets, err := read()
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // IPv6 may be off
			return nil, err
		}
		for _, socket := range sockets {
			if socket.St == unix.BPF_TCP_LISTEN {
				ports = append(ports, int(socket.LocalPort))
			}
		}
	}
	return ports, nil
}

// probeAll runs probe on all keys at once and keeps the results that it reports.
func probeAll[T any](keys []string, probe func(string) (T, bool)) map[string]T {
	results := map[string]T{}
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(parallelProbes)
	for _, key := range keys {
		group.Go(func() error {
			if result, ok := probe(key); ok {
				mu.Lock()
				defer mu.Unlock()
				results[key] = result
			}
			return nil
		})
	}
	_ = group.Wait()
	return results
}
