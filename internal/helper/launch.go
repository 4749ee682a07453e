package helper

import (
	"bufio"
	"context"
	_ "embed"
	"encoding/gob"
	"fmt"
	"io"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"ferry/hosts"
	"ferry/hosts/transport"
	"ferry/internal/fault"
	"ferry/internal/machine"
)

//go:embed bootstrap.sh
var bootstrap string

// Launch starts the helper on a host, sending its program unless the host keeps the same one.
func Launch(ctx context.Context, conn transport.Conn, cluster *hosts.Cluster, programs *Programs) (*Client, error) {
	script := "set -- " + shellescape.QuoteCommand([]string{cluster.Prefix.Installer(), Command}) + "\n" + bootstrap
	if cluster.Local {
		script = "exec " + shellescape.QuoteCommand([]string{ownProgramPath(), Command})
	}
	session, abort := context.WithCancel(context.WithoutCancel(ctx))
	stopWatching := context.AfterFunc(ctx, abort)
	defer stopWatching()
	process, err := conn.Bash(session, script)
	if err != nil {
		abort()
		return nil, err
	}
	reader, writer := bufio.NewReader(process), bufio.NewWriter(process)
	client := &Client{process: process, abort: abort, writer: writer, out: gob.NewEncoder(writer), in: gob.NewDecoder(reader)}
	var sources *seeds
	if !cluster.Local {
		sources, err = client.deliver(ctx, reader, cluster, programs)
	}
	if err == nil {
		err = client.exchange(ctx, new(None), streams{}, greeting{protocolVersion, cluster.Prefix, cluster.Root})
	}
	if err != nil {
		client.Close()
		return nil, err
	}
	frames := &frameWriter{stream: process}
	client.writer = bufio.NewWriterSize(frames, 64<<10)
	client.out = gob.NewEncoder(client.writer)
	go frames.beat(session)
	if i := slices.IndexFunc(cluster.Hosts, func(h *hosts.Host) bool { return h.SSH == conn.Endpoint() }); sources != nil && i >= 0 {
		sources.idle <- &seed{client, machine.RelayPort{Address: cluster.Hosts[i].Address, Port: cluster.Ports["relay"]}}
	}
	return client, nil
}

// deliver is the admin's side of bootstrap.sh. It returns the seeds that the host may join.
func (c *Client) deliver(ctx context.Context, reader *bufio.Reader, cluster *hosts.Cluster, programs *Programs) (*seeds, error) {
	var arch, answer string
	if _, err := fmt.Fscanln(reader, &arch); err != nil {
		return nil, c.lost(err)
	}
	program, err := programs.forArch(strings.TrimSpace(arch))
	if err != nil {
		return nil, err
	}
	_, _ = fmt.Fprintln(c.process, program.digest, program.size)
	if _, err := fmt.Fscanln(reader, &answer); err != nil {
		return nil, c.lost(err)
	}
	sources := programs.seedsOf(program, cluster)
	if answer == kept {
		return sources, nil
	}
	if program.digest == kept {
		return nil, fault.Input("this host is %s, and there is no installer for that at hand", arch).Fix("name a bundle for x86_64 or aarch64 hosts")
	}
	viaSSH := false
	err = sources.supply(ctx, func(address, ticket string) bool {
		_, _ = fmt.Fprintln(c.process, address, ticket)
		_, err := fmt.Fscanln(reader, &answer)
		return err == nil && answer == "sent"
	}, func() error {
		viaSSH = true
		bytes, err := program.open()
		if err != nil {
			return err
		}
		if _, err := io.Copy(c.process, io.MultiReader(strings.NewReader("ssh\n"), bytes)); fault.CodeOf(err) == fault.CodeUntrusted {
			return err
		}
		return nil
	})
	// The admin's machine serves the next host while this one hashes its copy.
	if err == nil && viaSSH {
		if _, err := fmt.Fscanln(reader, &answer); err != nil {
			return nil, c.lost(err)
		}
	}
	return sources, err
}
