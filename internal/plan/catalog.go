package plan

import (
	"fmt"
	"slices"
	"strings"

	"ferry/hosts"
	"ferry/internal/content"
	"ferry/internal/fault"
	"ferry/internal/node"
	"ferry/templates"
)

const (
	catalogFolder = "/catalog"
	driverName    = "org.postgresql:postgresql"
	driverFile    = "postgresql.jar"
)

// catalogHosts run the metastore. An embedded store can have only one, and tables need HDFS to be shared.
func (t *Topology) catalogHosts() []*hosts.Host {
	switch catalog := t.Cluster.Catalog; {
	case !t.has(content.KindSpark) || !t.has(content.KindHadoop) || len(catalog.Metastores) > 0:
		return nil
	case catalog.Postgres != "":
		return t.Masters
	}
	return t.Masters[:min(1, len(t.Masters))]
}

// catalogDir is the folder of the embedded store, on the host that has it.
func (t *Topology) catalogDir(host *hosts.Host) string {
	if t.Cluster.Catalog.Postgres != "" || !slices.Contains(t.catalogHosts(), host) {
		return ""
	}
	return host.DataRoots[0] + catalogFolder
}

// driver returns a tree with PostgreSQL's JDBC driver alone, or nil if the catalog needs none or the bundle has none.
func (t *Topology) driver() *node.Tree {
	if t.Cluster.Catalog.Postgres == "" {
		return nil
	}
	var newest *content.Artifact
	for _, a := range t.Release.Artifacts() {
		if a.Kind == content.KindMaven && a.Name == driverName && strings.HasSuffix(a.File, a.Version+".jar") && (newest == nil || isOlder(newest.Version, a.Version)) {
			newest = &a
		}
	}
	if newest == nil {
		return nil
	}
	newest.Place = &content.Placement{Format: content.FormatCopy, To: driverFile}
	artifacts := []content.Artifact{*newest}
	return &node.Tree{Name: treeName("jdbc", placements(artifacts)), Artifacts: artifacts}
}

func (p *planner) catalogValues() templates.Catalog {
	settings := p.Cluster.Catalog
	values := templates.Catalog{
		URIs: settings.Metastores, Postgres: settings.Postgres, User: settings.User,
		BackupSeconds: int(settings.BackupEvery.Seconds()), BackupsKept: settings.BackupsKept,
	}
	for _, host := range p.catalogHosts() {
		values.URIs = append(values.URIs, fmt.Sprintf("thrift://%s:%d", p.address[host], p.ports["catalog"]))
	}
	if p.driver != nil {
		values.Driver = p.Cluster.Prefix.Tree(p.driver.Name) + "/" + driverFile
	}
	return values
}

// catalogProblem refuses settings under which the tables would seem to be gone.
func (h *Host) catalogProblem() error {
	folder := h.Facts.State.CatalogDir
	if facts := h.Facts.Folders[folder]; folder == h.Desired.State.CatalogDir || !facts.Exists || facts.Empty {
		return nil
	}
	return fault.Check("%s holds the table catalog, which the new settings would no longer use", folder).
		Fix("restore [catalog], the order of masters and data_dirs; or stop the cluster and move that folder aside, and see the manual's page on the catalog")
}
