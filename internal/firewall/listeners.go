package firewall

import (
	"bufio"
	"context"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/google/nftables"

	"ferry/internal/fault"
)

// resolveUIDs looks up accounts through id, because a static program cannot use the host's name service.
// It omits root, whose sockets include sshd's.
func resolveUIDs(ctx context.Context, accounts []string) (uids []uint32, err error) {
	for _, account := range accounts {
		output, lookupErr := exec.CommandContext(ctx, "/usr/bin/id", "-u", "--", account).Output()
		uid, err := strconv.ParseUint(strings.TrimSpace(string(output)), 10, 32)
		if lookupErr != nil {
			err = lookupErr
		}
		if err != nil {
			return nil, fault.Failed("cannot resolve the user id of service account %s: %w", account, err).
				Fix("restore the account or the host's directory service, then run 'ferry-install start'")
		}
		if uid != 0 {
			uids = append(uids, uint32(uid))
		}
	}
	return uids, nil
}

// syncListeners makes the listeners set contain the ports on which uids listen.
func syncListeners(uids []uint32) error {
	ipv4, ipv4Err := listPorts("/proc/net/tcp", uids)
	ipv6, ipv6Err := listPorts("/proc/net/tcp6", uids)
	conn, err := nftables.New()
	if err := errors.Join(ipv4Err, ipv6Err, err); err != nil {
		return err
	}
	expected := slices.Compact(slices.Sorted(slices.Values(append(ipv4, ipv6...))))
	elements, err := conn.GetSetElements(listeners)
	if err != nil {
		return err
	}
	var actual []uint16
	for _, element := range elements {
		actual = append(actual, binary.BigEndian.Uint16(element.Key))
	}
	if slices.Sort(actual); slices.Equal(actual, expected) {
		return nil
	}
	conn.FlushSet(listeners)
	for _, port := range expected {
		if err := conn.SetAddElements(listeners, []nftables.SetElement{{Key: encodePort(int(port))}}); err != nil {
			return err
		}
	}
	return conn.Flush()
}

// listPorts returns the ports on which uids listen beyond loopback, from one of the kernel's socket tables.
func listPorts(path string, uids []uint32) (ports []uint16, err error) {
	const listenState = 0x0A
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) { // IPv6 is disabled
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	lines := bufio.NewScanner(file)
	lines.Scan() // the header
	for lines.Scan() {
		var address, ignored string
		var port uint16
		var state int
		var uid uint32
		if _, err := fmt.Sscanf(strings.Replace(lines.Text(), ":", " ", 2), "%s %s %x %s %x %s %s %s %d",
			&ignored, &address, &port, &ignored, &state, &ignored, &ignored, &ignored, &uid); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if state != listenState { // the kernel lists all listening sockets first
			break
		}
		if slices.Contains(uids, uid) && !isLoopback(address) {
			ports = append(ports, port)
		}
	}
	return ports, lines.Err()
}

// isLoopback takes an address as the kernel prints it: hexadecimal 32-bit words in host byte order.
func isLoopback(text string) bool {
	raw, _ := hex.DecodeString(text)
	for word := range slices.Chunk(raw, 4) {
		binary.NativeEndian.PutUint32(word, binary.BigEndian.Uint32(word))
	}
	address, _ := netip.AddrFromSlice(raw)
	return address.Unmap().IsLoopback()
}
