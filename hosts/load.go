package hosts

import (
	"cmp"
	"errors"
	"regexp"

	"ferry/internal/node"
	"ferry/internal/tomlfile"
)

var clusterName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]{0,62}$`)

// DefaultPrefix is where Ferry installs when it has root.
const DefaultPrefix = "/opt/ferry"

type loader struct {
	file     *tomlfile.File
	document Document
	problems []error
	// written lists the overrides, which are checked once the rest of the cluster is known.
	written []writtenOverride
}

// Load reads a cluster.toml and reports all of its problems together. Refused overrides alone are returned in Cluster.Conflicts.
func Load(filename string) (*Cluster, error) {
	var l loader
	var err error
	if l.file, err = tomlfile.Decode(filename, &l.document); err != nil {
		return nil, err
	}
	doc := &l.document
	cluster := &Cluster{
		Name:         doc.Name,
		Root:         doc.SSH.Sudo == nil || *doc.SSH.Sudo,
		Scheduler:    l.choice("scheduler", cmp.Or(doc.Scheduler, Standalone), schedulers...),
		SiteFirewall: l.choice("firewall", cmp.Or(doc.Firewall, ownFirewall), firewalls...) == siteFirewall,
		Allow:        l.networks("allow", doc.Allow),
		AllowUI:      l.networks("allow_ui", doc.AllowUI),
		Relay:        doc.Relay == nil || *doc.Relay,
		Ports:        l.ports(),
		Trust:        Trust{l.file.Path(doc.Trust.Signers), l.file.Path(doc.Trust.Revoked), doc.Trust.Threshold},
	}
	if !clusterName.MatchString(doc.Name) {
		l.problem("name", "the cluster needs a name of letters, digits, dots and dashes").Fix(`write name = "prod" at the top`)
	}
	if doc.Trust.Threshold < 0 {
		l.problem("trust.threshold", "the threshold is negative").Fix("give the number of people who must have signed")
	}
	cluster.Hosts = l.hosts(cluster, l.folders(cluster))
	cluster.Catalog, cluster.Users, cluster.Folders, cluster.Smoke = l.catalog(), l.users(cluster.Accounts), l.hdfsFolders(), l.smokeJobs()
	cluster.Batch = l.count("upgrade.batch", doc.Upgrade.Batch, 0)
	cluster.KeepReleases = l.count("upgrade.keep_releases", doc.Upgrade.KeepReleases, defaultKeepReleases)
	cluster.Conflicts, cluster.HadoopConflicts = l.checkConflicts(cluster)
	if len(l.problems) > 0 {
		return nil, errors.Join(append(l.problems, cluster.Conflicts)...)
	}
	return cluster, nil
}

// folders fills in the prefix, log folder and accounts, and returns the default data root.
func (l *loader) folders(cluster *Cluster) (dataRoot string) {
	doc := &l.document
	if !cluster.Root && doc.Prefix == "" {
		l.problem("ssh.sudo", "without sudo Ferry needs a folder that the SSH user can write").
			Fix(`write prefix = "/home/%s/ferry" at the top`, cmp.Or(doc.SSH.User, "USER"))
	}
	prefix := l.hostPath("prefix", cmp.Or(doc.Prefix, DefaultPrefix))
	dataRoot, logDir := prefix+"/data", prefix+"/logs"
	if cluster.Root {
		dataRoot, logDir = "/var/lib/ferry", "/var/log/ferry"
		cluster.Accounts = node.Accounts{
			HDFS:       l.parseServiceAccount("accounts.hdfs", cmp.Or(doc.Accounts.HDFS, "ferry-hdfs")),
			Compute:    l.parseServiceAccount("accounts.compute", cmp.Or(doc.Accounts.Compute, "ferry-spark")),
			Catalog:    l.parseServiceAccount("accounts.catalog", cmp.Or(doc.Accounts.Catalog, "ferry-catalog")),
			UsersGroup: l.parseServiceAccount("accounts.users_group", cmp.Or(doc.Accounts.UsersGroup, "ferry-users")),
		}
		if node.GetShortName(cluster.Accounts.HDFS) == node.GetShortName(cluster.Accounts.Compute) {
			l.problem("accounts", "HDFS and compute share an account, so jobs could delete HDFS's files").Fix("name two accounts")
		}
	}
	cluster.Prefix = node.Prefix(prefix)
	if doc.LogDir != "" {
		logDir = l.hostPath("log_dir", doc.LogDir)
	}
	cluster.LogDir = logDir
	return dataRoot
}
