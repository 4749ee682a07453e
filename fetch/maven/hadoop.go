package maven

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"ferry/fetch"
	"ferry/internal/content"
	"ferry/internal/fault"
	"ferry/internal/term"
	"ferry/manifest"
)

const hadoopGroup = "org.apache.hadoop"

// hadoopParts lists the folders of share/hadoop. As in Apache's tarball, a jar goes to the first that needs it.
var hadoopParts = []struct {
	folder  string
	modules []string
	// provided lists libraries that the modules use, but expect the distribution to bring.
	provided []string
}{
	{"common", []string{"hadoop-common"}, []string{"org.xerial.snappy:snappy-java", "org.lz4:lz4-java", "at.yawk.lz4:lz4-java", "io.dropwizard.metrics:metrics-core"}},
	{"hdfs", []string{"hadoop-hdfs", "hadoop-hdfs-client"}, nil},
	{"yarn", []string{"hadoop-yarn-client", "hadoop-yarn-server-resourcemanager", "hadoop-yarn-server-nodemanager", "hadoop-yarn-server-timelineservice"}, nil},
	{"mapreduce", []string{"hadoop-mapreduce-client-core"}, nil},
}

// Hadoop returns the HDFS and YARN daemons and clients from their jars, laid out like Apache's tarball.
func Hadoop(ctx context.Context, client *fetch.Client, m *manifest.Manifest) (content.Component, error) {
	hadoop := content.Component{Kind: content.KindHadoop, Name: "hadoop", Version: string(m.Hadoop.Version), Source: manifest.SourceMaven}
	sources, err := sourcesFor(ctx, client, m)
	if err != nil {
		return hadoop, err
	}
	files := newStore(client, m, sources, nil)
	placed := map[string][]content.Artifact{}
	for _, arch := range m.Target.Arch {
		artifacts, err := hadoopFor(ctx, &reader{store: files, platform: platformOf(arch, nil)}, hadoop.Version)
		if err != nil {
			return hadoop, err
		}
		for _, a := range artifacts {
			a.Arch = arch
			placed[a.File+" "+a.Place.To] = append(placed[a.File+" "+a.Place.To], a)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(placed)) {
		a := placed[key][0]
		if len(placed[key]) == len(m.Target.Arch) {
			a.Arch = ""
		}
		hadoop.Artifacts = append(hadoop.Artifacts, a)
	}
	for _, part := range hadoopParts {
		for _, module := range part.modules {
			hadoop.Requested = append(hadoop.Requested, hadoopGroup+":"+module)
		}
	}
	return hadoop, nil
}

func hadoopFor(ctx context.Context, r *reader, version string) ([]content.Artifact, error) {
	places, picked, err := resolveHadoop(ctx, r, version)
	if err != nil {
		return nil, err
	}
	// Apache's build packs the daemons' web pages into this jar alone.
	webapps := coordinate{hadoopGroup, "hadoop-hdfs", version, "tests", extJar}
	places[webapps] = &content.Placement{Format: content.FormatZip, Move: []content.Move{{From: "webapps", To: "share/hadoop/hdfs/webapps"}}}
	hold := newCargo(r.store, term.Discard())
	if err := hold.load(ctx, append(picked, chain{webapps}).orders(r, needWinner)); err != nil {
		return nil, err
	}
	names := map[string]bool{}
	for c := range places {
		names[c.name()] = c.extension == extJar && hold.files[c] != nil
	}
	var artifacts []content.Artifact
	for c, place := range places {
		if f := hold.files[c]; f != nil && c.extension == extJar {
			a := f.Artifact
			a.Kind, a.File, a.Place = content.KindHadoop, path.Base(a.File), place
			hold.describe(ctx, r, c, &a, names)
			artifacts = append(artifacts, a)
		}
	}
	return artifacts, nil
}

// resolveHadoop resolves each part together with those before it, under the versions that Hadoop's own build manages.
func resolveHadoop(ctx context.Context, r *reader, version string) (map[coordinate]*content.Placement, selection, error) {
	build, err := r.model(ctx, coordinate{group: hadoopGroup, artifact: "hadoop-project", version: version})
	if err != nil {
		return nil, nil, hadoopMissing(version, err)
	}
	// Apache's tarball has only reload4j, which holds the same classes as these.
	var replaced exclusions
	if build.managed["org.slf4j:slf4j-reload4j"] != "" {
		replaced = exclusions{{GroupID: "log4j", ArtifactID: "log4j"}, {GroupID: "org.slf4j", ArtifactID: "slf4j-log4j12"}}
	}
	var roots []dependency
	var ends []int
	for _, part := range hadoopParts {
		for _, module := range part.modules {
			roots = append(roots, dependency{coordinate{hadoopGroup, module, version, "", extJar}, replaced})
		}
		for _, d := range build.management {
			if slices.Contains(part.provided, d.Name()) {
				roots = append(roots, dependency{coordinateOf(d), d.Exclusions})
			}
		}
		ends = append(ends, len(roots))
	}
	r.prefetch(ctx, roots, build.managed)
	places := map[coordinate]*content.Placement{}
	var all selection
	taken := map[coordinate]bool{}
	for i, part := range hadoopParts {
		picked, err := r.nearest(ctx, roots[:ends[i]], build.management)
		if err != nil {
			return nil, nil, err
		}
		for _, found := range picked {
			c := found.last()
			if taken[c.at("")] {
				continue
			}
			folder := part.folder + "/lib"
			if strings.HasPrefix(c.artifact, "hadoop-"+part.folder) {
				folder = part.folder
			}
			taken[c.at("")], all = true, append(all, found)
			places[c] = &content.Placement{Format: content.FormatCopy, To: path.Join("share/hadoop", folder, path.Base(c.path()))}
		}
	}
	return places, all, nil
}

func hadoopMissing(version string, err error) error {
	if cause, ok := errors.AsType[*fault.Error](err); ok && errors.Is(err, fetch.ErrNotFound) {
		return fault.Failed("Hadoop %s: %w", version, cause.Cause).Fix("check hadoop.version, or name a repository that has it in maven.repositories")
	}
	return err
}
