package health

import (
	"context"
	"errors"
	"io/fs"
	"regexp"
	"time"

	"ferry/internal/fault"
	"ferry/internal/fleet"
	"ferry/internal/node"
	"ferry/internal/rest"
	"ferry/templates"
)

// Backup is a copy of the embedded catalog in HDFS.
type Backup struct {
	Name string    `json:"name"`
	Time time.Time `json:"time"`
	// Label says why it was made: scheduled, upgrade or manual.
	Label string `json:"label"`
	Size  int64  `json:"size"`
}

var backupName = regexp.MustCompile(`^[0-9T.]+Z-([a-z]+)\.zip$`)

// CatalogHost returns the reachable host with the embedded catalog, or nil.
func CatalogHost(f *fleet.Fleet) *fleet.Member {
	for _, m := range f.Hosting(node.Catalog) {
		if m.State.CatalogDir != "" {
			return m
		}
	}
	return nil
}

// CatalogBackups lists the backups, oldest first.
func CatalogBackups(ctx context.Context, f *fleet.Fleet) ([]Backup, error) {
	hdfs, err := RequireHDFS(ctx, f)
	if err != nil {
		return nil, err
	}
	return listBackups(ctx, f.Find(hdfs.Active))
}

func listBackups(ctx context.Context, namenode *fleet.Member) ([]Backup, error) {
	backups := []Backup{}
	err := WebHDFS(namenode).Each(ctx, templates.CatalogBackupDir, func(file rest.Entry) error { // which HDFS sorts by name
		if match := backupName.FindStringSubmatch(file.Name); match != nil {
			backups = append(backups, Backup{file.Name, file.Modified.Time(), match[1], file.Size})
		}
		return nil
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, namenode.Blame(fault.Failed("cannot list the catalog's backups: %w", err).Fix("see 'ferry-install status'"))
	}
	return backups, nil
}
