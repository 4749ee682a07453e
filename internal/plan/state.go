package plan

import (
	"cmp"
	"slices"
	"strconv"

	"ferry/hosts"
	"ferry/internal/content"
	"ferry/internal/node"
	"ferry/templates"
)

// state is what a host will remember, less its services and the name of its release.
func (p *planner) state(host *Host, values templates.Values) node.State {
	cluster := p.Cluster
	state := node.State{
		Format: node.StateFormat, Cluster: cluster.Name, Host: host.Name, Address: p.address[host.Host], KnownAs: values.Host.KnownAs, Roles: host.Roles,
		Submits: p.isEdge(host.Host), Accounts: p.accounts(), LogDir: cluster.LogDir, Bundle: p.bundle, Versions: map[content.Kind]string{},
		Ports: p.ports, Systemd: cluster.Root && host.Facts.Systemd, Storage: p.storage(host.Host), CatalogDir: p.catalogDir(host.Host),
		MasterNumber: values.Host.MasterNumber, Superuser: cmp.Or(cluster.Accounts.HDFS, host.Facts.User),
		FileSystem: p.fileSystem, History: p.history, Wiring: p.wiring, Runtime: p.runtime,
	}
	for _, component := range p.Release.Components {
		state.Versions[component.Kind] = component.Version
	}
	if state.Submits {
		state.Users, state.HasCatalog = cluster.Users, len(values.Catalog.URIs) > 0
		state.Executors = node.Executors{Count: values.Sizing.Executors, Cores: host.Capacity.Asks.Cores, Memory: host.Capacity.Asks.Memory}
		if maven := p.Release.Find(content.KindMaven); maven != nil {
			state.Packages = maven.Packages
		}
	}
	if p.keepsRoster(host.Host) {
		state.Members = p.roster
	}
	if state.MasterNumber > 0 && values.HadoopHome != "" {
		state.Users, state.Folders = cluster.Users, cluster.Folders
		state.Lists, state.Replication = p.listsDigest(host.Host, values), replication(host.Host, values)
	}
	return state
}

// accounts are those that the release needs.
func (t *Topology) accounts() node.Accounts {
	accounts := t.Cluster.Accounts
	if !t.hasDaemons() {
		return node.Accounts{UsersGroup: accounts.UsersGroup}
	}
	if len(t.catalogHosts()) == 0 {
		accounts.Catalog = ""
	}
	return accounts
}

// replication is the number of copies that a host's new files get.
func replication(host *hosts.Host, values templates.Values) int {
	copies, _ := strconv.Atoi(host.Config[templates.HDFSSite]["dfs.replication"])
	return cmp.Or(copies, values.Sizing.Replication)
}

// userChanges lists who must join the users' group on an edge, and who was listed once and must leave it.
func (h *Host) userChanges() (join, leave []string) {
	if h.Desired.State.Accounts.UsersGroup == "" {
		return nil, nil
	}
	listed := map[string]bool{}
	for _, user := range h.Desired.State.Users {
		if listed[user.Name] = h.Desired.State.Submits; listed[user.Name] && !slices.Contains(h.Facts.Users, user.Name) {
			join = append(join, user.Name)
		}
	}
	if before := h.Facts.State; before != nil && before.Submits {
		for _, user := range before.Users {
			if !listed[user.Name] && slices.Contains(h.Facts.Users, user.Name) {
				leave = append(leave, user.Name)
			}
		}
	}
	return join, leave
}
