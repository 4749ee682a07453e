package apply

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"ferry/internal/fault"
	"ferry/internal/fleet"
	"ferry/internal/health"
	"ferry/internal/node"
	"ferry/internal/rest"
	"ferry/templates"
)

// openHDFS waits until HDFS takes writes, then creates the folders that jobs expect, the users' homes and the site's own.
func (s *startup) openHDFS(ctx context.Context) error {
	hdfs, err := awaitHDFS(ctx, s.Fleet)
	if hdfs == nil || err != nil {
		return err
	}
	active := s.Find(hdfs.Active)
	if active.State.History.HDFSUpgrade.RollingBack {
		if err := dropDiscardedBlocks(ctx, s.Fleet); err != nil {
			return err
		}
	}
	listed := map[string]bool{}
	for _, folder := range active.State.Folders {
		listed[folder.Path] = true
	}
	folders := slices.DeleteFunc(s.usualFolders(active.State), func(folder node.HDFSFolder) bool { return listed[folder.Path] })
	for _, folder := range append(folders, active.State.Folders...) {
		folder.Owner = node.GetShortName(cmp.Or(folder.Owner, active.State.Superuser))
		folder.Group = cmp.Or(folder.Group, folder.Owner)
		changed, err := setUpFolder(ctx, health.WebHDFS(active), folder, listed[folder.Path])
		if err != nil {
			return active.Blame(explainFolder(active, folder.Path, err))
		}
		if changed {
			s.folders = append(s.folders, folder.Path)
		}
	}
	return nil
}

func (s *startup) usualFolders(state *node.State) []node.HDFSFolder {
	var folders []node.HDFSFolder
	add := func(owner, mode string, paths ...string) {
		for _, path := range paths {
			folders = append(folders, node.HDFSFolder{Path: path, Owner: owner, Mode: mode})
		}
	}
	add("", "1777", "/tmp", "/user", templates.WarehouseDir)
	// Event logs take their group from the folder, which is how the history server can read them.
	compute := cmp.Or(state.Accounts.Compute, state.Superuser)
	add(compute, "1777", templates.EventLogDir, templates.DriverLogDir)
	if len(s.Hosting(node.NodeManager)) > 0 {
		add(compute, "1777", templates.YARNLogDir)
	}
	if health.CatalogHost(s.Fleet) != nil {
		add(state.Accounts.Catalog, "700", templates.CatalogBackupDir)
	}
	users := append(slices.Clone(s.users), compute)
	for _, user := range state.Users {
		users = append(users, user.Name)
	}
	for _, user := range slices.Compact(slices.Sorted(slices.Values(users))) {
		add(user, "750", "/user/"+node.GetShortName(user))
	}
	return folders
}

var errNotFolder = errors.New("is a file in HDFS, and cluster.toml lists it as a folder")

// setUpFolder leaves an existing folder as the site has set it, unless cluster.toml lists it.
func setUpFolder(ctx context.Context, hdfs *rest.HDFS, folder node.HDFSFolder, listed bool) (changed bool, err error) {
	found, err := hdfs.Stat(ctx, folder.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return true, createFolder(ctx, hdfs, folder)
	case err != nil || !listed:
		return false, err
	case !found.IsDir():
		return false, errNotFolder
	case found.Owner == folder.Owner && found.Group == folder.Group && strings.TrimLeft(found.Mode, "0") == strings.TrimLeft(folder.Mode, "0"):
		return false, nil
	}
	return true, hdfs.SetAccess(ctx, folder.Path, folder.Owner, folder.Group, folder.Mode)
}

// createFolder gives it its name last, so that an interruption leaves none half made.
func createFolder(ctx context.Context, hdfs *rest.HDFS, folder node.HDFSFolder) error {
	draft := folder.Path + ".ferry-new"
	if err := hdfs.MakeFolder(ctx, draft); err != nil {
		return err
	}
	if err := hdfs.SetAccess(ctx, draft, folder.Owner, folder.Group, folder.Mode); err != nil {
		return err
	}
	return hdfs.Rename(ctx, draft, folder.Path)
}

func explainFolder(namenode *fleet.Member, path string, err error) error {
	if errors.Is(err, errNotFolder) {
		return fault.Failed("%s %w", path, err).Fix("move the file, or change the path")
	}
	if refusal, refused := errors.AsType[*fs.PathError](err); refused {
		return fault.Failed("cannot set up %s in HDFS: %w", path, refusal.Err).Fix("read %s", namenode.State.Service(node.NameNode).Log)
	}
	return err
}
