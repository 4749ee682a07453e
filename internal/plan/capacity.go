package plan

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"ferry/hosts"
	"ferry/internal/node"
	"ferry/templates"
)

// Resources are cores and MiB, as the scheduler counts them.
type Resources struct{ Cores, Memory int }

// Capacity is a host's part in scheduling, after overrides. What does not apply to it is zero.
type Capacity struct {
	// Asks is an edge's default executor.
	Asks Resources
	// Offers is a worker's whole supply.
	Offers Resources
	// Limit is the largest container that a ResourceManager grants.
	Limit Resources
}

func (p *planner) capacity(host *hosts.Host, values templates.Values) Capacity {
	read := func(daemon, file, coresKey, memoryKey string) Resources {
		values.Daemon.Name = daemon
		cores, _ := strconv.Atoi(templates.Setting(file, coresKey, values, host.Config[file]))
		return Resources{cores, mebibytes(templates.Setting(file, memoryKey, values, host.Config[file]))}
	}
	var capacity Capacity
	if p.isEdge(host) && values.SparkHome != "" {
		capacity.Asks = read("", templates.SparkDefaults, "spark.executor.cores", "spark.executor.memory")
		if p.yarn() {
			capacity.Asks.Memory += read("", templates.SparkDefaults, "", "spark.executor.memoryOverhead").Memory
		}
	}
	for _, daemon := range p.daemons(host) {
		switch daemon {
		case node.SparkWorker:
			capacity.Offers = read(daemon, templates.SparkEnv, "SPARK_WORKER_CORES", "SPARK_WORKER_MEMORY")
		case node.NodeManager:
			capacity.Offers = read(daemon, templates.YARNSite, "yarn.nodemanager.resource.cpu-vcores", "yarn.nodemanager.resource.memory-mb")
		case node.ResourceManager:
			capacity.Limit = read(daemon, templates.YARNSite, "yarn.scheduler.maximum-allocation-vcores", "yarn.scheduler.maximum-allocation-mb")
		}
	}
	return capacity
}

// mebibytes reads a size as Spark does: units are binary, and a bare number is MiB.
func mebibytes(size string) int {
	size = strings.ToLower(size)
	number := strings.TrimRight(size, "kmgtb")
	if unit := cmp.Or(size[len(number):], "m"); unit != "b" {
		number += unit[:1] + "ib"
	}
	bytes, _ := humanize.ParseBytes(number)
	return int(bytes >> 20)
}
