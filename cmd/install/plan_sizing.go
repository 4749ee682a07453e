package main

import (
	"fmt"

	"ferry/internal/sizing"
	"ferry/internal/term"
	"ferry/templates"
)

func printSizing(ui *term.UI, cluster *sizing.Cluster) {
	if cluster.Executors == 0 {
		return
	}
	executor, size := cluster.Executor, templates.Size
	ui.Printf("Executors: %d, each of %d cores, %s heap + %s overhead", cluster.Executors, executor.Cores, size(executor.Heap), size(executor.Overhead))
	ui.Printf("HDFS replication %d, %d shuffle partitions, %d shuffle retries\n", cluster.Replication, cluster.ShufflePartitions, cluster.ShuffleRetries)
	gib := func(mib int) string { return fmt.Sprintf("%.1f", float64(mib)/1024) }
	rows := [][]string{{"HOST", "CORES USED", "GiB", "= SYSTEM", "+ DAEMONS", "+ DRIVERS", "+ EXECUTORS", "+ FREE"}}
	for _, host := range cluster.Hosts {
		drivers, executors := sizing.Footprint(host.DriverHeap)+host.ApplicationMasters, host.Executors*executor.Memory()
		rows = append(rows, []string{
			host.Name, fmt.Sprintf("%d of %d", host.Executors*executor.Cores, host.Cores), gib(host.Memory),
			gib(host.SystemMemory), gib(host.DaemonMemory), gib(drivers), fmt.Sprintf("%d x %s", host.Executors, gib(executor.Memory())),
			gib(host.Memory - host.SystemMemory - host.DaemonMemory - drivers - executors),
		})
	}
	ui.Table(rows)
	ui.Printf("")
}
