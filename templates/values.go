package templates

import (
	"slices"

	"ferry/internal/node"
	"ferry/internal/sizing"
)

// Values are what a template can name. Paths of software that the bundle lacks are empty.
type Values struct {
	Cluster  string
	Bundle   node.BundleID
	Local    bool
	YARN     bool
	Prefix   node.Prefix
	Accounts node.Accounts
	Ports    map[string]int
	Secret   string
	// SecretKeys is a pattern for the names of settings that are secret.
	SecretKeys string
	Sizing     *sizing.Cluster
	// Masters, Quorum and Workers are addresses. Quorum is empty unless there are two masters.
	Masters, Quorum, Workers []string
	// Admitted lists the addresses and networks that may use Hadoop's RPC.
	Admitted []string

	JavaHome, SparkHome, HadoopHome, Python string
	JavaMajor                               int
	Scala                                   string
	Wheels, MavenRepository, MavenHome      string

	HDFS    HDFS
	Catalog Catalog
	Host    Host
	// Dir is the tree that the file goes into.
	Dir string
	// Daemon is set for a daemon's files; without it, they are for users' commands.
	Daemon Daemon
	// Program is the path that a launcher runs.
	Program string
}

// HDFS holds the names by which clients reach HDFS.
type HDFS struct {
	// Authority is that of fs.defaultFS.
	Authority string
	// Alias is the address of a host that stored paths name, and that clients treat as a second nameservice.
	Alias string
	// ReplacedAuthority is one that cannot be such an alias, so the catalog rewrites the locations that have it.
	ReplacedAuthority string
}

// Catalog holds the values of the table catalog. A cluster without one has no URIs.
type Catalog struct {
	URIs                       []string
	Postgres, User, Driver     string
	BackupSeconds, BackupsKept int
}

// Host holds the values that differ between hosts.
type Host struct {
	sizing.Host
	Address, KnownAs, Hostname string
	// The folders of each kind, over the host's disks.
	NameDirs, CheckpointDirs, DataDirs, ShuffleDirs []string
	JournalDir, ZooKeeperDir, WorkDir, ScratchDir   string
	CatalogDir                                      string
	// MasterNumber and QuorumNumber count from 1, and are 0 on other hosts.
	MasterNumber, QuorumNumber int
}

// Daemon holds the values of one service.
type Daemon struct {
	node.Service
	Title string
	Class string
	Args  []string
	Heap  int
	// Guarded says that the service must not run before the firewall does.
	Guarded bool
}

// Lists is the folder of the files that daemons take from whichever release is current.
func (v Values) Lists() string { return v.Prefix.Lists() }

// HA reports whether there is a standby master.
func (v Values) HA() bool { return len(v.Quorum) > 0 }

// IsHDFSClient reports whether the file is for anything but one of HDFS's own daemons.
func (v Values) IsHDFSClient() bool {
	return !slices.Contains([]string{node.NameNode, node.SecondaryNameNode, node.DataNode, node.JournalNode, node.ZKFC}, v.Daemon.Name)
}

// WorkerCores is what the host offers to executors.
func (v Values) WorkerCores() int { return v.Host.Executors * v.Sizing.Executor.Cores }

// WorkerHeap is what a standalone worker offers; that scheduler counts heaps only.
func (v Values) WorkerHeap() int { return v.Host.Executors * v.Sizing.Executor.Heap }

// ContainerMemory is what a NodeManager offers; YARN counts overhead too.
func (v Values) ContainerMemory() int { return v.containerMemoryOf(v.Host.Host) }

// LargestContainer is the most memory that any NodeManager offers.
func (v Values) LargestContainer() int {
	largest := 0
	for _, host := range v.Sizing.Hosts {
		largest = max(largest, v.containerMemoryOf(host))
	}
	return largest
}

// MostCores is the most cores that any NodeManager offers.
func (v Values) MostCores() int {
	most := 0
	for _, host := range v.Sizing.Hosts {
		most = max(most, host.Executors*v.Sizing.Executor.Cores)
	}
	return most
}

func (v Values) containerMemoryOf(host sizing.Host) int {
	return host.Executors*v.Sizing.Executor.Memory() + host.ApplicationMasters
}

// ToleratedDiskFailures lets a DataNode run on with a quarter of its disks gone.
func (v Values) ToleratedDiskFailures() int { return len(v.Host.DataDirs) / 4 }

// ApplicationMaster is the container that YARN adds to a client-mode job.
func (Values) ApplicationMaster() sizing.Executor {
	return sizing.Executor{Heap: sizing.ApplicationMasterHeap, Overhead: sizing.ApplicationMasterOverhead}
}
