package plan

import (
	"encoding/json"
	"slices"
	"strings"

	"ferry/hosts"
	"ferry/internal/node"
	"ferry/templates"
)

// release builds the tree that decides what a host runs: its state, the daemons' scripts, users'
// commands and their configs, and links to the software.
func (p *planner) release(host *hosts.Host, state node.State, links map[string]string, values templates.Values) node.Tree {
	return p.generatedTree("release", func(name string) node.Tree {
		values.Dir = p.Cluster.Prefix.Tree(name)
		state.Release = name
		text, _ := json.MarshalIndent(state, "", "  ")
		files := append(p.lists(host, values), textFile("state.json", string(text)+"\n"), textFile("env.sh", templates.File("env.sh", values)))
		for _, service := range state.Services {
			files = append(files, script("services/"+service.Name, templates.File("service", templates.Values{Prefix: values.Prefix, Daemon: templates.Daemon{Service: service}})))
		}
		configure := func(folder string, settings []string, plain ...string) {
			files = append(files, configFiles(folder, settings, plain, values, addAlias(host.Config, values.HDFS.Alias))...)
		}
		launch := func(template, command, program string) {
			values.Program = program
			files = append(files, script("bin/"+command, templates.File(template, values)))
		}

		if links["jdk"] != "" {
			launch("launch", "java", values.JavaHome+"/bin/java")
		}
		if links["python"] != "" {
			launch("launch", "python", values.Python)
			launch("launch", "python3", values.Python)
		}
		if links["spark"] != "" {
			configure("conf/spark", sparkSettings, "workers", "log4j2.properties", "ivysettings.xml")
			if len(values.Catalog.URIs) > 0 {
				configure("conf/spark", []string{templates.HiveSite})
			}
			if p.isEdge(host) {
				launch("launch-logs", "spark-logs", "")
				// Both directories are on a driver's class path, and YARN ships the second to one in cluster mode.
				directory := "conf/spark/"
				if p.yarn() {
					directory = "conf/hadoop/"
				}
				files = append(files, textFile(directory+"FerryShuffleReleaser.class", templates.ShuffleReleaser))
			}
			for _, command := range []string{"spark-submit", "spark-shell", "spark-sql", "pyspark"} {
				if p.isEdge(host) {
					launch("launch", command, values.SparkHome+"/bin/"+command)
				}
			}
		}
		if links["hadoop"] != "" {
			settings, commands := []string{templates.HadoopEnv, templates.CoreSite, templates.HDFSSite}, []string{"hadoop", "hdfs"}
			if p.yarn() {
				settings, commands = slices.Concat(settings, []string{templates.YARNSite}), append(commands, "yarn")
			}
			configure("conf/hadoop", settings, "workers", "log4j.properties")
			for _, command := range commands {
				launch("launch-hadoop", command, command)
			}
		}
		if links["wheels"] != "" {
			configure("conf", nil, "pip.conf", "uv.toml")
		}
		if links["maven"] != "" {
			configure("conf", nil, "maven-settings.xml")
		}
		if links["mvn"] != "" {
			launch("launch", "mvn", values.MavenHome+"/bin/mvn")
		}
		return node.Tree{Files: files, Links: links}
	})
}

// sharedCommand says whether a file of the release is a command that also goes into node.CommandDir.
func sharedCommand(file node.File, facts *node.Facts) (name string, shared bool) {
	name, isCommand := strings.CutPrefix(file.Path, "bin/")
	return name, isCommand && slices.Contains(node.Commands, name) && !slices.Contains(facts.Taken, name)
}
