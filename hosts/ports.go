package hosts

import (
	"maps"
	"slices"

	"ferry/internal/tomlfile"
)

// Ports maps the keys of the [ports] table to TCP ports.
type Ports map[string]int

// JobPorts name the first ports of ranges, each JobPortCount long, from which jobs take a free one.
var JobPorts = []string{"driver", "block_manager", "application_web"}

// JobPortCount is the length of each range of job ports.
const JobPortCount = 100

var defaultPorts = Ports{
	"namenode": 8020, "namenode_web": 9870, "secondarynamenode_web": 9868,
	"datanode": 9866, "datanode_ipc": 9867, "datanode_web": 9864,
	"journalnode": 8485, "journalnode_web": 8480, "zkfc": 8019,
	"zookeeper": 2181, "zookeeper_peer": 2888, "zookeeper_election": 3888,
	"spark_master": 7077, "spark_master_web": 8080, "spark_worker": 7078, "spark_worker_web": 8081,
	"history_web": 18080, "pages": 8090, "catalog": 9083, "relay": 7070,
	"resourcemanager": 8032, "resourcemanager_scheduler": 8030, "resourcemanager_tracker": 8031,
	"resourcemanager_admin": 8033, "resourcemanager_web": 8088,
	"nodemanager": 8041, "nodemanager_localizer": 8040, "nodemanager_web": 8042,
	"driver": 7100, "block_manager": 7200, "application_web": 4040,
}

// Last returns the highest port that a name stands for.
func (p Ports) Last(name string) int {
	if slices.Contains(JobPorts, name) {
		return p[name] + JobPortCount - 1
	}
	return p[name]
}

func (l *loader) ports() Ports {
	ports := maps.Clone(defaultPorts)
	names := slices.Sorted(maps.Keys(ports))
	var given []string
	for _, written := range slices.Sorted(maps.Keys(l.document.Ports)) {
		if name := tomlfile.Word(written); slices.Contains(names, name) {
			ports[name], given = l.document.Ports[written], append(given, name)
		} else {
			l.problem("ports."+written, "unknown port %q", written).Fix("%s", tomlfile.Hint(name, names))
		}
	}
	for _, name := range given {
		if ports[name] < 1024 || ports.Last(name) > 65535 {
			l.problem("ports."+name, "an unprivileged daemon cannot use port %d", ports[name]).Fix("choose one from 1024 to 65535")
		}
		for _, other := range names {
			if other != name && ports[name] <= ports.Last(other) && ports[other] <= ports.Last(name) {
				l.problem("ports."+name, "%s overlaps %s, at %d", name, other, ports[other]).Fix("give each its own port")
			}
		}
	}
	return ports
}
