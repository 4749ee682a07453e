package plan

import (
	"fmt"
	"strings"

	"ferry/hosts"
	"ferry/internal/node"
	"ferry/templates"
)

func (p *planner) lists(host *hosts.Host, values templates.Values) []node.File {
	if values.HadoopHome == "" {
		return nil
	}
	var files []node.File
	add := func(name string, lines ...string) {
		text := ""
		if len(lines) > 0 {
			text = strings.Join(lines, "\n") + "\n"
		}
		files = append(files, textFile(node.ListFolder+"/"+name, text))
	}
	add("replication", fmt.Sprint(replication(host, values)))
	switch upgrade := p.history.HDFSUpgrade; {
	case upgrade.RollingBack:
		add("hdfs-upgrade", "rollback")
	case upgrade.Pending():
		add("hdfs-upgrade", "started")
	default:
		add("hdfs-upgrade")
	}
	if values.Host.MasterNumber+values.Host.QuorumNumber > 0 {
		files = append(files, configFiles(node.ListFolder, []string{templates.HadoopPolicy}, nil, values, host.Config)...)
	}
	if values.Host.MasterNumber > 0 {
		add("workers", values.Workers...)
		add("leaving", p.leaving()...)
		add("idle", append(p.leaving(), p.behind()...)...)
		add("groups", groupLines(p.Cluster.Users)...)
	}
	return files
}

// listsDigest covers what the masters' daemons read again on request.
func (p *planner) listsDigest(host *hosts.Host, values templates.Values) string {
	return digestOf(values.Workers, values.Admitted, p.leaving(), p.behind(), p.Cluster.Users, p.digestSecret.hashOverrides(host.Config)[templates.HadoopPolicy])[:16]
}

func (p *planner) leaving() []string {
	for _, worker := range p.Workers {
		if worker.Name == p.Intent.Leaving {
			return []string{p.address[worker]}
		}
	}
	return nil
}

func groupLines(users []node.User) (lines []string) {
	for _, user := range users {
		lines = append(lines, strings.Join(append([]string{node.GetShortName(user.Name)}, user.Groups...), " "))
	}
	return lines
}
