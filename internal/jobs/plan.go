package jobs

import (
	"regexp"
	"strings"
)

// maxCommas bounds the values in one event, each of which may cost a planNode.
const maxCommas = 250000

// planNode is a step of a query's physical plan.
type planNode struct {
	NodeName, SimpleString string
	Metadata               struct{ Location string }
	Children               []*planNode
}

// quotedTable is `db`.`table`, with the catalog before it from Spark 3.4 on.
const quotedTable = "(?:`[^`]+`\\.)?`([^`]+)`\\.`([^`]+)`"

var (
	scannedTable = regexp.MustCompile(`^Scan .* (?:spark_catalog\.)?(\w+\.\w+)$`)
	// locations are those of a scan. Spark always gives the first whole, and may put dots for later ones.
	locations     = regexp.MustCompile(`^\w+\(\d+ paths\)\[(.*?)(?:, \.\.\.)?\]$`)
	nextLocation  = regexp.MustCompile(`, (\w+:/)`)
	insertedPath  = regexp.MustCompile(`^Execute InsertIntoHadoopFsRelationCommand (\w+:/.*?), (?:\[[^\]]*\], )?(?:true|false), `)
	insertedTable = regexp.MustCompile(`^Execute (?:InsertIntoHiveTable |InsertIntoHadoopFsRelationCommand .*, (?:Append|Overwrite), )` + quotedTable)
)

func (e *Events) takePlan(step *planNode) {
	if match := scannedTable.FindStringSubmatch(step.NodeName); match != nil {
		e.read.addTable(match[1])
	}
	if match := locations.FindStringSubmatch(step.Metadata.Location); match != nil {
		for location := range strings.SplitSeq(nextLocation.ReplaceAllString(match[1], "\n$1"), "\n") {
			e.read.addPath(e.shorten(location))
		}
	}
	if match := insertedPath.FindStringSubmatch(step.SimpleString); match != nil {
		e.written.addPath(e.shorten(match[1]))
	}
	if match := insertedTable.FindStringSubmatch(step.SimpleString); match != nil {
		e.written.addTable(match[1] + "." + match[2])
	}
	for _, child := range step.Children {
		if child != nil {
			e.takePlan(child)
		}
	}
}

// shorten names a path in the cluster's own HDFS as the audit log does.
func (e *Events) shorten(location string) string {
	for _, root := range []string{e.home + "/", "hdfs:///", "hdfs:/"} {
		if path, inside := strings.CutPrefix(location, root); inside && !strings.HasPrefix(path, "/") {
			return "/" + path
		}
	}
	return location
}
