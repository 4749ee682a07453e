package sizing

import "ferry/internal/node"

// heapRule gives a daemon a share of its machine's memory, within bounds in MiB.
type heapRule struct{ divisor, least, most int }

var (
	namespaceHeap   = heapRule{16, 256, maxHeap}
	coordinatorHeap = heapRule{32, 192, 8 * gib}
	storageHeap     = heapRule{64, 128, 4 * gib}
	agentHeap       = heapRule{128, 128, 2 * gib}
	driverHeap      = heapRule{8, minHeap, 8 * gib}
)

var heapRules = map[string]heapRule{
	node.NameNode: namespaceHeap, node.SecondaryNameNode: namespaceHeap,
	node.SparkMaster: coordinatorHeap, node.ResourceManager: coordinatorHeap, node.HistoryServer: coordinatorHeap,
	node.Catalog:     {32, 256, 4 * gib},
	node.DataNode:    storageHeap,
	node.SparkWorker: agentHeap, node.NodeManager: agentHeap,
	node.JournalNode: agentHeap, node.ZooKeeper: agentHeap, node.ZKFC: agentHeap,
}

// heap rounds to the nearest step, since a host reports a little less memory than it was sold with.
func (r heapRule) heap(memory int) int {
	share := memory / r.divisor
	step := stepFor(share)
	return min(max((share+step/2)/step*step, r.least), r.most)
}

// Footprint is what a JVM with the given heap takes in all.
func Footprint(heap int) int { return heap + heap/4 }

// reserve sets aside what a machine needs for everything but executors.
func reserve(m Machine) Host {
	host := Host{Machine: m, SystemMemory: m.Memory / 12, ReservedCores: (m.Cores + 15) / 16, Heaps: map[string]int{}}
	for _, daemon := range m.Daemons {
		if rule, isJVM := heapRules[daemon]; isJVM {
			host.Heaps[daemon] = rule.heap(m.Memory)
			host.DaemonMemory += Footprint(host.Heaps[daemon])
		}
	}
	if m.Edge {
		host.DriverHeap = driverHeap.heap(m.Memory)
	}
	return host
}
