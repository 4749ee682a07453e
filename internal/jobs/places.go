package jobs

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"ferry/internal/redact"
	"ferry/templates"
)

// places gathers Data, folding files into the names that a person would use.
type places struct {
	tables, paths map[string]bool
	// files lists loose files by folder.
	files     map[string][]string
	size      int
	truncated bool
}

func newPlaces() *places {
	return &places{tables: map[string]bool{}, paths: map[string]bool{}, files: map[string][]string{}}
}

// room counts one more name, if it fits.
func (p *places) room() bool {
	if p.size >= 2*maxNames {
		p.truncated = true
		return false
	}
	p.size++
	return true
}

func (p *places) keep(set map[string]bool, name string) {
	if name = clip(name, maxPath); name != "" && !set[name] && p.room() {
		set[name] = true
	}
}

func (p *places) addTable(name string) { p.keep(p.tables, redact.Message(name)) }

var (
	inWarehouse = regexp.MustCompile(`^` + templates.WarehouseDir + `/(?:(\w+)\.db/)?(\w+)(?:/|$)`)
	// internals are the folders in which writers stage files or keep their own books.
	internals = regexp.MustCompile(`/(_temporary|_delta_log|_spark_metadata|\.spark-staging-[^/]*|\.hive-staging[^/]*)(/.*)?$`)
	// partFile is a piece of a data set, and partitions are the key=value folders that hold pieces.
	partFile   = regexp.MustCompile(`/(\.?part-[^/]*|\d{6}_\d+[^/]*|_SUCCESS)$`)
	partitions = regexp.MustCompile(`(/[^/=]+=[^/]*)+$`)
	// modelMetadata is the file that Spark ML puts at the top of every model: from an RDD, or as text from Spark 4 on.
	modelMetadata = regexp.MustCompile(`/metadata/(_temporary/.*/)?part-00000(-[^/]*\.txt)?$`)
)

// addPath adds a path that a job named or touched.
func (p *places) addPath(name string) {
	if strings.ContainsAny(name, "@?;") { // a URL may contain credentials
		name = redact.Text(name)
	}
	if match := inWarehouse.FindStringSubmatch(name); match != nil {
		if match[1] == "" {
			match[1] = "default"
		}
		p.addTable(match[1] + "." + match[2])
		return
	}
	folded := name
	for _, tail := range []*regexp.Regexp{modelMetadata, internals, partFile, partitions} {
		if found := tail.FindStringIndex(folded); found != nil && found[0] > 0 {
			folded = folded[:found[0]]
		}
	}
	folder, _ := path.Split(name)
	folder = strings.TrimSuffix(folder, "/")
	switch table := partitions.ReplaceAllString(folder, ""); {
	case folded != name || folder == "":
		p.keep(p.paths, folded)
	case table != folder && table != "":
		p.keep(p.paths, table)
	default:
		p.addFile(clip(folder, maxPath), clip(name, maxPath))
	}
}

func (p *places) addFile(folder, name string) {
	switch siblings := p.files[folder]; {
	case p.paths[folder] || slices.Contains(siblings, name):
	case len(siblings) == maxSiblings:
		delete(p.files, folder)
		p.size -= maxSiblings
		p.keep(p.paths, folder)
	case p.room():
		p.files[folder] = append(siblings, name)
	}
}

func (p *places) data() Data {
	paths := slices.Collect(maps.Keys(p.paths))
	for _, files := range p.files {
		paths = append(paths, files...)
	}
	return Data{}.with(Data{slices.Collect(maps.Keys(p.tables)), paths, p.truncated})
}
