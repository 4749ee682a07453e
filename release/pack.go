package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// packer writes the files of a release into the folder out, which must be empty.
type packer struct {
	out, scratch, version, nfpm string
	date                        time.Time
}

// pack wraps each product for each platform, such as linux-amd64, that it runs on.
func (p packer) pack(platforms []string) error {
	if err := os.MkdirAll(p.out, 0o755); err != nil {
		return err
	}
	var wrapping errgroup.Group
	for _, product := range products {
		k, err := product.prepare(p.scratch)
		if err != nil {
			return errors.Join(err, wrapping.Wait())
		}
		for _, platform := range platforms {
			if goos, goarch, _ := strings.Cut(platform, "-"); k.runsOn(goos) {
				wrapping.Go(func() error { return p.wrap(k, goos, goarch) })
			}
		}
	}
	if err := wrapping.Wait(); err != nil {
		return err
	}
	return p.writeSums()
}

func (p packer) wrap(k kit, goos, goarch string) error {
	platform := goos + "-" + goarch
	b, err := k.with(k.name+"-"+platform, goos, goarch)
	if err != nil {
		return err
	}
	suffix, write := ".tar.gz", writeTarGz
	if goos == "windows" {
		suffix, write = ".zip", writeZip
	}
	folder := k.name + "-" + strings.TrimPrefix(p.version, "v") + "-" + platform
	err = create(filepath.Join(p.out, folder+suffix), 0o644, func(out io.Writer) error { return write(out, under(folder, b.portable()...), p.date) })
	if err != nil || goos != "linux" {
		return err
	}
	return errors.Join(p.writePackage(b, "deb", zshDebian), p.writePackage(b, "rpm", zshSite))
}

// writeSums comes last, so a folder without SHA256SUMS is not a whole release.
func (p packer) writeSums() error {
	entries, err := os.ReadDir(p.out)
	if err != nil {
		return err
	}
	var sums []byte
	for _, entry := range entries {
		path, sum := filepath.Join(p.out, entry.Name()), sha256.New()
		if err := (file{source: path}).copyTo(sum); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sum.Sum(nil), entry.Name())
		fmt.Println("Wrote", path)
	}
	return os.WriteFile(filepath.Join(p.out, "SHA256SUMS"), sums, 0o644)
}
