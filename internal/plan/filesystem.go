package plan

import (
	"maps"
	"net"
	"slices"
	"strconv"

	"ferry/hosts"
	"ferry/internal/content"
	"ferry/internal/node"
	"ferry/templates"
)

// logicalPort is the only port that HDFS's client accepts in the URI of a nameservice.
const logicalPort = "8020"

// resolveFileSystem names HDFS so that stored paths stay valid. A new namespace gets node.Nameservice. One that was
// named by its NameNode's address retains that name: a stream identifies its input files by their whole URI, and
// would process them again under another.
func (p *planner) resolveFileSystem(latest *node.State, facts []*node.Facts) (node.FileSystem, templates.HDFS) {
	if !p.has(content.KindHadoop) {
		return node.FileSystem{}, templates.HDFS{}
	}
	address := formatAddress(p.address[p.Masters[0]], p.ports)
	fileSystem := findFileSystem(latest, facts, address)
	values := templates.HDFS{Authority: fileSystem.Authority}
	host, port, _ := net.SplitHostPort(fileSystem.StoredAddress)
	switch {
	case fileSystem.StoredAddress == "" || fileSystem.StoredAddress == address && len(p.Masters) == 1:
	case port == logicalPort:
		values.Alias = host
	default:
		fileSystem.Authority = node.Nameservice
		values = templates.HDFS{Authority: node.Nameservice, ReplacedAuthority: fileSystem.StoredAddress}
	}
	return fileSystem, values
}

// findFileSystem returns what the hosts record, and otherwise derives it. plannedAddress is the first NameNode's.
func findFileSystem(latest *node.State, facts []*node.Facts, plannedAddress string) node.FileSystem {
	if latest != nil && latest.FileSystem.Authority != "" {
		return latest.FileSystem
	}
	if !slices.ContainsFunc(facts, hasHDFSData) {
		return node.FileSystem{Authority: node.Nameservice}
	}
	fileSystem := node.FileSystem{Authority: node.Nameservice, StoredAddress: plannedAddress}
	for _, state := range states(facts) {
		if state.Service(node.NameNode) != nil && state.MasterNumber == 1 {
			fileSystem.StoredAddress = formatAddress(state.Address, state.Ports)
		}
	}
	// A state without a record named a lone NameNode by its address. After an uninstall there is no state.
	if latest != nil && !slices.ContainsFunc(states(facts), func(state *node.State) bool { return state.Service(node.JournalNode) != nil }) {
		fileSystem.Authority = fileSystem.StoredAddress
	}
	return fileSystem
}

// addAlias extends the list of nameservices by which an override describes a second cluster to jobs.
func addAlias(overrides hosts.Overrides, alias string) hosts.Overrides {
	const key = "spark.hadoop.dfs.nameservices"
	if nameservices := overrides[templates.SparkDefaults][key]; nameservices != "" && alias != "" {
		return overrides.With(hosts.Overrides{templates.SparkDefaults: {key: nameservices + "," + alias}})
	}
	return overrides
}

func hasHDFSData(facts *node.Facts) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(facts.Folders)), func(directory node.FolderFacts) bool { return directory.ClusterID != "" })
}

func formatAddress(host string, ports map[string]int) string {
	return net.JoinHostPort(host, strconv.Itoa(ports["namenode"]))
}
