package hosts

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"ferry/internal/node"
	"ferry/internal/tomlfile"
)

type userEntry struct {
	Name   string        `toml:"name" jsonschema:"required" doc:"The account's name."`
	Groups tomlfile.List `toml:"groups" doc:"The user's groups in HDFS."`
}

type folderEntry struct {
	Path  string        `toml:"path" jsonschema:"required" doc:"From HDFS's root, as in /models."`
	Owner string        `toml:"owner" doc:"Default: HDFS's superuser."`
	Group string        `toml:"group" doc:"Default: the owner's own."`
	Mode  tomlfile.Text `toml:"mode" doc:"In octal. Default: 775 with a group, else 755."`
}

var (
	// HDFS has a sticky bit, but no setuid or setgid.
	folderMode = regexp.MustCompile(`^(?:0o?)?(1?[0-7]{3})$`)
	hdfsPath   = regexp.MustCompile(`^(/[^/:\pC]+)+$`)
	// ownFolders hold what the daemons need to read and write.
	ownFolders = []string{"/ferry", "/spark", "/yarn"}
)

func (l *loader) users(accounts node.Accounts) []node.User {
	var users []node.User
	listed := map[string]string{}
	for i, entry := range l.document.Users {
		key := fmt.Sprintf("user.%d.", i)
		user := node.User{Name: l.account(key+"name", entry.Name)}
		shortName := node.GetShortName(user.Name)
		if other, isListed := listed[shortName]; isListed && other == user.Name {
			l.problem(key+"name", "the user %s is listed twice", user.Name).Fix("list each user once, with all of their groups")
		} else if isListed {
			l.problem(key+"name", "users %s and %s would both be %s in HDFS", other, user.Name, shortName).Fix("list only one of them")
		} else if slices.ContainsFunc(accounts.Daemons(), func(account string) bool { return node.GetShortName(account) == shortName }) {
			l.problem(key+"name", "%s runs Ferry's daemons", user.Name).Fix("list only people and their batch accounts")
		}
		for _, group := range entry.Groups {
			user.Groups = append(user.Groups, l.account(key+"groups", group))
		}
		users, listed[shortName] = append(users, user), user.Name
	}
	return users
}

func (l *loader) hdfsFolders() []node.HDFSFolder {
	var folders []node.HDFSFolder
	listed := map[string]bool{}
	for i, entry := range l.document.Folders {
		key := fmt.Sprintf("folder.%d.", i)
		folder := node.HDFSFolder{Path: path.Clean(strings.TrimPrefix(entry.Path, "hdfs://")), Mode: "755"}
		switch top, _, _ := strings.Cut(folder.Path[1:], "/"); {
		case !hdfsPath.MatchString(folder.Path):
			l.problem(key+"path", "%q is not a folder in HDFS", entry.Path).Fix(`write a path from the root, without colons, as in "/models"`)
		case slices.Contains(ownFolders, "/"+top):
			l.problem(key+"path", "the daemons depend on the owners and modes under /%s", top).Fix("choose another folder")
		case listed[folder.Path]:
			l.problem(key+"path", "%s is listed twice", folder.Path).Fix("list each folder once")
		}
		if entry.Owner != "" {
			folder.Owner = l.account(key+"owner", entry.Owner)
		}
		if entry.Group != "" {
			folder.Group, folder.Mode = l.account(key+"group", entry.Group), "775"
		}
		if mode := folderMode.FindStringSubmatch(string(entry.Mode)); mode != nil {
			folder.Mode = mode[1]
		} else if entry.Mode != "" {
			l.problem(key+"mode", "%q is not a mode in HDFS", entry.Mode).Fix(`write it in octal, as in "775" or "1777"; new files always take their folder's group`)
		}
		folders, listed[folder.Path] = append(folders, folder), true
	}
	slices.SortFunc(folders, func(a, b node.HDFSFolder) int { return strings.Compare(a.Path, b.Path) }) // parents first
	return folders
}
