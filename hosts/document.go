package hosts

import (
	"maps"
	"slices"

	"ferry/internal/content"
	"ferry/internal/tomlfile"
	"ferry/templates"
)

// Document is cluster.toml as it is written. Its doc and jsonschema tags go into the schema for editors.
type Document struct {
	Name      string               `toml:"name" jsonschema:"required" doc:"The cluster's name. Hosts remember it and refuse another."`
	Scheduler string               `toml:"scheduler" doc:"standalone (the default), or yarn, which also has cluster mode."`
	Prefix    string               `toml:"prefix" doc:"Where software goes on every host. Default: /opt/ferry. Required with sudo = false."`
	LogDir    string               `toml:"log_dir" doc:"Default: /var/log/ferry, or without root, logs under the prefix."`
	Firewall  string               `toml:"firewall" doc:"ferry (the default), or site to state that the site's own rules cover Ferry's ports."`
	Allow     tomlfile.List        `toml:"allow" doc:"Networks, besides the hosts, that may run code on the cluster and read HDFS."`
	AllowUI   tomlfile.List        `toml:"allow_ui" doc:"Networks that may see Spark's pages, read-only."`
	Relay     *bool                `toml:"relay" doc:"Whether hosts pass software on to each other. Default: true."`
	SSH       sshEntry             `toml:"ssh" doc:"How to log in. What is left out comes from ~/.ssh/config and the agent."`
	Trust     Trust                `toml:"trust" doc:"Whose signatures a bundle needs."`
	Hosts     []hostEntry          `toml:"host" jsonschema:"required" doc:"One machine, or a range of them."`
	Accounts  accountsEntry        `toml:"accounts" doc:"The accounts that daemons and jobs run as. They are created if they do not exist."`
	Upgrade   upgradeEntry         `toml:"upgrade" doc:"How a new release is rolled out."`
	Catalog   catalogEntry         `toml:"catalog" doc:"Where tables' metadata is kept. Default: embedded on the first master."`
	Users     []userEntry          `toml:"user" doc:"A user, who gets an account on the edges and a home in HDFS."`
	Folders   []folderEntry        `toml:"folder" doc:"A folder in HDFS."`
	Smoke     []SmokeJob           `toml:"smoke" doc:"One of the site's own smoke tests, with either sql or command."`
	Ports     map[string]int       `toml:"ports" doc:"TCP ports, from 1024 on, in place of the defaults."`
	Config    configTables         `toml:"config" doc:"Settings that replace Ferry's on all hosts, by config file."`
	Roles     map[string]roleEntry `toml:"role" doc:"What holds for all hosts of a role."`
}

type sshEntry struct {
	User       string `toml:"user" doc:"root, or an account with sudo."`
	Key        string `toml:"key" doc:"A private key, tried before all others."`
	KnownHosts string `toml:"known_hosts" doc:"The only file to trust for the hosts' keys."`
	Port       int    `toml:"port" jsonschema:"minimum=0,maximum=65535" doc:"The port of the hosts' sshd."`
	Sudo       *bool  `toml:"sudo" doc:"false installs without root, under prefix. Default: true."`
}

type hostEntry struct {
	Name     string        `toml:"name" jsonschema:"required" doc:"A name, or a range such as node[02-09]."`
	Address  string        `toml:"address" doc:"Its IPv4 address in the cluster. A range such as 192.0.2.[2-9] goes in step with the names."`
	SSH      string        `toml:"ssh" doc:"host, user@host or host:port, where SSH goes another way."`
	Roles    tomlfile.List `toml:"roles" jsonschema:"required" doc:"Any of master, worker and edge."`
	DataDirs tomlfile.List `toml:"data_dirs" doc:"One folder on each data disk. Default: /var/lib."`
	Cores    int           `toml:"cores" jsonschema:"minimum=0" doc:"Measured unless given."`
	Memory   tomlfile.Text `toml:"memory" doc:"With a unit, as in 256GiB. Measured unless given."`
	Config   configTables  `toml:"config" doc:"Settings that replace the cluster's and the roles', by config file."`
}

type accountsEntry struct {
	HDFS       string `toml:"hdfs" doc:"Runs HDFS. Default: ferry-hdfs."`
	Compute    string `toml:"compute" doc:"Runs Spark and YARN. Default: ferry-spark."`
	Catalog    string `toml:"catalog" doc:"Runs the table catalog. Default: ferry-catalog."`
	UsersGroup string `toml:"users_group" doc:"The group whose members may run jobs. Default: ferry-users."`
}

type upgradeEntry struct {
	Batch        int `toml:"batch" jsonschema:"minimum=0" doc:"How many workers restart at once. Default: one fewer than HDFS's copies."`
	KeepReleases int `toml:"keep_releases" jsonschema:"minimum=0" doc:"How many releases hosts keep, the current one included. Default: 3."`
}

type roleEntry struct {
	Config configTables `toml:"config" doc:"Settings that replace the cluster's, by config file."`
}

type configTables map[string]map[string]any

// Choices returns the words that some keys of cluster.toml take, in any letter case. For a table, they are its keys.
func Choices() map[string][]string {
	return map[string][]string{
		"scheduler": schedulers, "firewall": firewalls, "host.roles": content.Roles, "role": content.Roles,
		"config": templates.Overridable, "host.config": templates.Overridable, "role.*.config": templates.Overridable,
		"ports": slices.Sorted(maps.Keys(defaultPorts)),
	}
}
