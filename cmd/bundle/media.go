package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"ferry/internal/archive"
	"ferry/internal/cli"
	"ferry/internal/parity"
	"ferry/internal/term"
)

// mediaOptions shape a build's output for the media that will carry it.
type mediaOptions struct {
	since    string
	partSize int64
	parity   int
}

func (o *mediaOptions) registerMedia(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&o.since, "since", "", "write a delta that leaves out what the `OLD` bundle, or its lock, has")
	flags.Func("split", "write parts of at most `SIZE`: fat32, dvd, bluray, or a size such as 2GiB", func(text string) (err error) {
		o.partSize, err = archive.ParsePartSize(text)
		return err
	})
	cli.CompleteWith(cmd, "split", "fat32", "dvd", "bluray")
	flags.Func("parity", "also write NAME.tar.parity, from which 'repair' restores a lost `PERCENT` of the bundle", func(text string) (err error) {
		if o.parity, err = strconv.Atoi(strings.TrimSuffix(text, "%")); err != nil || o.parity < 0 || o.parity > parity.MaxPercent {
			return fmt.Errorf("give a whole percentage, up to %d", parity.MaxPercent)
		}
		return nil
	})
}

func printMedia(ui *term.UI, created *archive.Created, split bool) {
	rows := [][]string{{}, {"Size", term.Bytes(created.Size)}, {"Root", created.Root}}
	if created.Base != nil {
		rows = append(rows, []string{"Delta on", created.Base.String()})
	}
	if split {
		rows = append(rows, []string{"Parts", fmt.Sprintf("%d, from %s; keep each with its .sidecar file", len(created.Files), created.Files[0])})
	} else if created.Size > archive.MaxFAT32Size {
		ui.Warnf("a FAT32 drive cannot hold a file this large; for one, build with --split fat32")
	}
	if created.Parity != nil {
		rows = append(rows, cli.ParityRow(created.Parity))
	}
	ui.Table(rows)
}
