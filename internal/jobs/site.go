package jobs

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"strconv"
	"strings"

	"ferry/internal/content"
	"ferry/internal/fault"
	"ferry/internal/node"
	"ferry/internal/rest"
)

// Site is the cluster as one of its hosts sees it.
type Site struct {
	HDFS      *rest.HDFS
	Scheduler rest.Scheduler
	// Settings are those of the users' core-site.xml and hdfs-site.xml.
	Settings map[string]string
}

// OpenSite finds the masters in the host's current release, and acts in HDFS as user.
func OpenSite(prefix node.Prefix, state *node.State, user string) (*Site, error) {
	if state == nil {
		return nil, fault.Input("nothing is installed under %s", prefix).Fix("run this on a host of the cluster")
	}
	if !state.Has(content.KindHadoop) {
		return nil, fault.Failed("jobs keep their logs in HDFS, which bundle %s lacks", state.Bundle.Name).Fix("add [hadoop] to bundle.toml, build and apply")
	}
	folder := prefix.Current() + "/conf/hadoop/"
	site := &Site{HDFS: &rest.HDFS{User: node.GetShortName(user)}, Settings: map[string]string{}}
	_, err := os.Stat(folder + "yarn-site.xml")
	site.Scheduler.YARN = !errors.Is(err, fs.ErrNotExist)
	port := state.Ports["spark_master_web"]
	if site.Scheduler.YARN {
		port = state.Ports["resourcemanager_web"]
	}
	for _, file := range []string{folder + "core-site.xml", folder + "hdfs-site.xml"} {
		var parsed struct {
			Properties []struct {
				Name  string `xml:"name"`
				Value string `xml:"value"`
			} `xml:"property"`
		}
		text, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		if err := xml.Unmarshal(text, &parsed); err != nil {
			return nil, fault.Failed("%s: %w", file, err).Fix("run 'ferry-install apply --repair'")
		}
		for _, property := range parsed.Properties {
			site.Settings[property.Name] = property.Value
			if master, _, err := net.SplitHostPort(property.Value); err == nil && strings.HasPrefix(property.Name, "dfs.namenode.http-address") {
				site.HDFS.NameNodes = append(site.HDFS.NameNodes, property.Value)
				site.Scheduler.Masters = append(site.Scheduler.Masters, net.JoinHostPort(master, strconv.Itoa(port)))
			}
		}
	}
	if len(site.HDFS.NameNodes) == 0 {
		return nil, fmt.Errorf("%shdfs-site.xml names no NameNode", folder)
	}
	return site, nil
}
