package node

import (
	"slices"

	"ferry/internal/content"
)

// StateFormat is the version of state.json.
const StateFormat = 1

// State is what a host remembers of its last apply. Commands that take no bundle work from it.
type State struct {
	Format  int    `json:"format"`
	Cluster string `json:"cluster"`
	Host    string `json:"host"`
	Address string `json:"address"`
	// KnownAs is what the scheduler calls the host: its address, or a name that YARN on Java 8 insists on.
	KnownAs string   `json:"known_as"`
	Roles   []string `json:"roles"`
	// Submits marks a host from which jobs are submitted.
	Submits  bool     `json:"submits,omitempty"`
	Accounts Accounts `json:"accounts"`
	LogDir   string   `json:"log_dir"`
	Bundle   BundleID `json:"bundle"`
	// Versions has an entry for each kind of component in the bundle.
	Versions map[content.Kind]string `json:"versions"`
	// Packages are the Maven coordinates that the bundle was asked to hold.
	Packages []string `json:"packages,omitempty"`
	// Release is the tree that Prefix.Current links to.
	Release string         `json:"release"`
	Ports   map[string]int `json:"ports"`
	Systemd bool           `json:"systemd"`
	// Services are the daemons that this host runs.
	Services []Service `json:"services,omitempty"`
	// Storage lists the folders that hold HDFS's data.
	Storage []string `json:"storage,omitempty"`
	// MasterNumber counts masters from 1, as the names of their NameNodes do.
	MasterNumber int `json:"master_number,omitempty"`
	// Superuser is HDFS's, which is whoever runs the NameNode.
	Superuser string `json:"superuser"`
	// CatalogDir holds the embedded catalog.
	CatalogDir string `json:"catalog_dir,omitempty"`

	FileSystem FileSystem `json:"file_system,omitzero"`

	History History `json:"history,omitzero"`
	// Wiring is a digest of where daemons find each other, and Runtime of the software that all parts of a job share.
	Wiring  string `json:"wiring,omitempty"`
	Runtime string `json:"runtime,omitempty"`

	// Only hosts that submit jobs have these. Masters have Users too.
	Users      []User    `json:"users,omitempty"`
	HasCatalog bool      `json:"has_catalog,omitempty"`
	Executors  Executors `json:"executors,omitzero"`

	// Only masters have these. Lists is a digest of the lists of hosts and groups that their daemons can read again.
	Members     []Member     `json:"members,omitempty"`
	Folders     []HDFSFolder `json:"hdfs_folders,omitempty"`
	Lists       string       `json:"lists,omitempty"`
	Replication int          `json:"replication,omitempty"`
}

// Executors says how many default executors the cluster holds, and what each asks of the scheduler, in cores and MiB.
type Executors struct {
	Count  int `json:"count"`
	Cores  int `json:"cores"`
	Memory int `json:"memory"`
}

// BundleID identifies a bundle.
type BundleID struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	Root    string `json:"root"`
}

func (b BundleID) String() string { return b.Name + " " + b.Version }

// Accounts are the identities that Ferry creates. All are empty when it runs without root.
type Accounts struct {
	HDFS       string `json:"hdfs,omitempty"`
	Compute    string `json:"compute,omitempty"`
	Catalog    string `json:"catalog,omitempty"`
	UsersGroup string `json:"users_group,omitempty"`
}

// Daemons lists the accounts, less the group.
func (a Accounts) Daemons() []string {
	return slices.DeleteFunc([]string{a.HDFS, a.Compute, a.Catalog}, func(name string) bool { return name == "" })
}

// The names of services.
const (
	Firewall          = "firewall"
	ZooKeeper         = "zookeeper"
	JournalNode       = "journalnode"
	NameNode          = "namenode"
	ZKFC              = "zkfc"
	SecondaryNameNode = "secondarynamenode"
	DataNode          = "datanode"
	SparkMaster       = "spark-master"
	SparkWorker       = "spark-worker"
	ResourceManager   = "resourcemanager"
	NodeManager       = "nodemanager"
	HistoryServer     = "history"
	Catalog           = "catalog"
	Pages             = "pages"
)

// Service is one daemon. Its tree holds its configs and a script, run, that starts it.
type Service struct {
	Name string `json:"name"`
	Tree string `json:"tree"`
	// Account is empty for the helper's own identity.
	Account string `json:"account,omitempty"`
	// Group is a further group, through which it reads configs that hold secrets.
	Group string `json:"group,omitempty"`
	// Listens is the host:port that accepts connections once the daemon is ready.
	Listens string `json:"listens,omitempty"`
	// Log is the daemon's log, and Log+".out" whatever else it prints.
	Log string `json:"log"`
}

// Service returns the named service, or nil. A nil State has none.
func (s *State) Service(name string) *Service {
	if s == nil {
		return nil
	}
	i := slices.IndexFunc(s.Services, func(service Service) bool { return service.Name == name })
	if i < 0 {
		return nil
	}
	return &s.Services[i]
}

// Has reports whether the installed bundle has a kind of component.
func (s *State) Has(kind content.Kind) bool {
	_, has := s.Versions[kind]
	return has
}
