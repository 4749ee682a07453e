package plan

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"ferry/hosts"
	"ferry/internal/node"
	"ferry/templates"
)

// service builds one daemon's tree and unit. The tree holds all that the daemon reads,
// so its name changes exactly when the daemon must restart.
func (p *planner) service(host *hosts.Host, name string, values templates.Values) (service node.Service, tree node.Tree, unit string) {
	kind := daemonKinds[name]
	service = node.Service{Name: name, Account: kind.account(name, p.Cluster.Accounts), Log: path.Join(p.Cluster.LogDir, name, name+".log")}
	if len(kind.ports) > 0 {
		service.Group = p.Cluster.Accounts.UsersGroup
		service.Listens = fmt.Sprintf("%s:%d", values.Host.Address, values.Ports[kind.ports[0]])
	}
	overrides, settings := readBy(name, host.Config), kind.settings
	if name == node.Catalog {
		// Users must not read the database's password, so the catalog's secrets go to a group of its own.
		service.Group, values.Accounts.UsersGroup = service.Account, service.Account
		if catalog := p.Cluster.Catalog; catalog.Postgres != "" {
			overrides = overrides.With(hosts.Overrides{templates.HiveSite: {"javax.jdo.option.ConnectionPassword": catalog.Password}})
		}
	}
	var links map[string]string
	if slices.Contains(settings, templates.HadoopPolicy) && name != node.DataNode && name != node.NodeManager {
		settings = slices.DeleteFunc(slices.Clone(settings), func(file string) bool { return file == templates.HadoopPolicy })
		links = map[string]string{"hadoop-policy.xml": values.Lists() + "/hadoop-policy.xml"}
	}
	tree = p.generatedTree(name, func(treeName string) node.Tree {
		service.Tree, values.Dir = treeName, p.Cluster.Prefix.Tree(treeName)
		values.Daemon = templates.Daemon{
			Service: service, Title: kind.title, Class: kind.class, Args: arguments(name, values),
			Heap: values.Host.Heaps[name], Guarded: p.firewalled(),
		}
		unit = templates.File("unit", values)
		files := []node.File{script("run", templates.File(kind.launcher, values)), textFile(node.UnitName(name), unit)}
		files = append(files, configFiles("", settings, kind.files, values, overrides)...)
		if name == node.Firewall {
			rules, _ := json.MarshalIndent(p.firewallRules(host), "", "  ")
			files = append(files, textFile("rules.json", string(rules)+"\n"))
		}
		if name == node.NameNode {
			files = append(files, script("bin/id", templates.File("id", values)))
		}
		if policy := overrides[templates.HadoopPolicy]; (name == node.JournalNode || name == node.ZKFC) && len(policy) > 0 {
			files = append(files, textFile("policy-digest", digestOf(p.digestSecret.hashOverrides(overrides)[templates.HadoopPolicy]))) // they read it only when they start
		}
		if name == node.Pages {
			files = append(files, p.pagesFiles(host, values)...)
		}
		return node.Tree{Files: files, Links: links}
	})
	return service, tree, unit
}

func arguments(daemon string, values templates.Values) []string {
	switch daemon {
	case node.ZooKeeper:
		return []string{values.Dir + "/zoo.cfg"}
	case node.SparkWorker:
		port := fmt.Sprintf(":%d", values.Ports["spark_master"])
		return []string{"spark://" + strings.Join(values.Masters, port+",") + port}
	}
	return nil
}

// configFiles renders settings and plain files into a folder. Settings can hold secrets, Ferry's or
// the site's, so spark-defaults.conf and any file with a secret override are for the users' group alone.
func configFiles(folder string, settings, plain []string, values templates.Values, overrides hosts.Overrides) []node.File {
	readers := values.Accounts.UsersGroup
	var files []node.File
	for _, file := range settings {
		if file == templates.SparkDefaults {
			values.SecretKeys = buildRedactionPattern(values, overrides)
		}
		name, text := templates.Settings(file, values, overrides[file])
		config := textFile(path.Join(folder, name), text)
		config.HasSecretOverride = holdsSecret(overrides[file])
		if file == templates.SparkDefaults || config.HasSecretOverride {
			config.Mode, config.Group = 0o640, readers
			if readers == "" {
				config.Mode = 0o600
			}
		}
		files = append(files, config)
	}
	for _, name := range plain {
		files = append(files, textFile(path.Join(folder, name), templates.File(name, values)))
	}
	return files
}
