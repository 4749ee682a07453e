package support

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"ferry/hosts"
	"ferry/internal/fault"
	"ferry/internal/fleet"
	"ferry/internal/helper"
	"ferry/internal/machine"
	"ferry/internal/node"
)

// hostTimeout ends the wait for a host whose log disk hangs.
const hostTimeout = 5 * time.Minute

// addHost takes the files before the facts, which fail on a damaged state and hang on a dead data disk.
func (a *archive) addHost(ctx context.Context, cluster *hosts.Cluster, m *fleet.Member) error {
	if m.Helper == nil {
		return m.Unreachable
	}
	if m.State != nil && m.State.Cluster != cluster.Name {
		return fault.Input("this host belongs to cluster %s, not %s", m.State.Cluster, cluster.Name)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, hostTimeout, fault.Failed("no end after %s", hostTimeout))
	defer cancel()
	folder := "hosts/" + m.Name + "/"
	stream, sink := io.Pipe()
	go func() {
		sink.CloseWithError(helper.Collect.Fetch(ctx, m.Helper, machine.Collection{Cluster: cluster.Name, LogDir: cluster.LogDir}, sink))
	}()
	if err := errors.Join(a.addFiles(folder, stream), stream.Close()); err != nil {
		return err
	}
	questions := node.Questions{Accounts: cluster.Accounts, Folders: append([]string{string(cluster.Prefix), cluster.LogDir}, m.DataRoots...)}
	for _, host := range cluster.Hosts {
		questions.Names = append(questions.Names, host.Address)
	}
	facts, err := m.Gather(ctx, questions)
	if facts == nil {
		return err
	}
	return errors.Join(err, a.addJSON(folder+"facts.json", facts))
}

// addFiles holds one file in memory at a time.
func (a *archive) addFiles(folder string, stream io.Reader) error {
	files := tar.NewReader(stream)
	for {
		header, err := files.Next()
		if err == io.EOF {
			_, err = io.Copy(io.Discard, stream)
			return err
		} else if err != nil {
			return err
		}
		if !filepath.IsLocal(header.Name) || header.Size > machine.MaxTrailLog {
			return fmt.Errorf("it sent %q of %d bytes, which Ferry does not collect", header.Name, header.Size)
		}
		var text strings.Builder
		if _, err := io.Copy(&text, files); err != nil {
			return err
		}
		add := a.addText
		if strings.HasPrefix(header.Name, "audit/") {
			add = a.addAudit
		}
		add(folder+header.Name, text.String(), header.ModTime)
	}
}
