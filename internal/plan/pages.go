package plan

import (
	"encoding/json"
	"fmt"
	"slices"

	"ferry/hosts"
	"ferry/internal/node"
	"ferry/internal/pages"
	"ferry/templates"
)

// openPorts are the only ports to which the pages daemon connects for a viewer, beside YARN's proxy.
var openPorts = map[string]pages.Kind{
	"spark_master_web": pages.Master, "spark_worker_web": pages.Worker, "history_web": pages.History,
	"application_web": pages.Application, "nodemanager_web": pages.NodeManager,
}

// pagesFiles configures the daemon that serves allow_ui.
func (p *planner) pagesFiles(_ *hosts.Host, values templates.Values) []node.File {
	config := pages.Config{
		Cluster: p.Cluster.Name, Listen: values.Daemon.Listens, Secret: values.Secret,
		Viewers: slices.Concat(p.Cluster.AllowUI, p.admitted),
	}
	config.Scheduler.YARN = p.yarn()
	for _, host := range p.Cluster.Hosts {
		for _, port := range p.portsOf(host) {
			if kind, open := openPorts[port.Name]; open {
				config.Targets = append(config.Targets, pages.Target{Kind: kind, Host: host.Name, Address: p.address[host], First: port.First, Last: port.Last})
			}
			if port.Name == "spark_master_web" || port.Name == "resourcemanager_web" {
				config.Scheduler.Masters = append(config.Scheduler.Masters, fmt.Sprintf("%s:%d", p.address[host], port.First))
			}
		}
	}
	text, _ := json.MarshalIndent(config, "", "  ")
	file := node.File{Path: "pages.json", Text: string(text) + "\n", Mode: 0o640, Group: values.Accounts.UsersGroup}
	if file.Group == "" {
		file.Mode = 0o600
	}
	return []node.File{file}
}
