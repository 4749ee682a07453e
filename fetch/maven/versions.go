package maven

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"slices"
	"strings"

	"deps.dev/util/maven"
	"deps.dev/util/semver"

	"ferry/fetch"
	"ferry/internal/pomfile"
)

const snapshotSuffix = "-SNAPSHOT"

// choose turns a range into its highest version, among those of the previous lock if any of them fits.
func (s *store) choose(ctx context.Context, c coordinate) (coordinate, error) {
	if !c.isRange() {
		return c, nil
	}
	constraint, err := semver.Maven.ParseConstraint(c.version)
	if err != nil {
		return c, fmt.Errorf("%s has a malformed version range", c)
	}
	versions := s.pinnedVersions(c)
	if !slices.ContainsFunc(versions, constraint.Match) {
		if versions, err = s.publishedVersions(ctx, c); err != nil {
			return c, err
		}
	}
	for _, version := range slices.Backward(versions) {
		if constraint.Match(version) {
			return c.at(version), nil
		}
	}
	return c, s.notFound("a version of " + c.name() + " within " + c.version)
}

// pinnedVersions returns the versions that the previous lock offered to ranges, lowest first.
func (s *store) pinnedVersions(c coordinate) []string {
	var listing maven.Metadata
	_ = pomfile.Decode([]byte(s.pinned[c.moduleDir()+"/"+metadataFile].Text), &listing) // empty if the module is new
	return versionsIn(listing)
}

// publishedVersions returns the versions that the sources list, lowest first.
func (s *store) publishedVersions(ctx context.Context, c coordinate) (versions []string, err error) {
	if err := c.at("0").check(); err != nil {
		return nil, err
	}
	s.unpinnedModules.Store(c.name(), true)
	for _, from := range s.sources {
		listed, err := s.listings.get(sourceKey{from.String(), c.at("").pom()}, func() ([]string, error) {
			listing, err := s.metadata(ctx, from, c.moduleDir())
			return versionsIn(listing), err
		})
		if err != nil {
			return nil, err
		}
		versions = append(versions, slices.DeleteFunc(slices.Clone(listed), func(version string) bool { return !from.allowsVersion(version) })...)
	}
	slices.SortFunc(versions, compareVersions)
	return slices.Compact(versions), nil
}

func versionsIn(listing maven.Metadata) (versions []string) {
	for _, version := range listing.Versioning.Versions {
		versions = append(versions, string(version))
	}
	return versions
}

// locate returns a file's path in a source.
func (s *store) locate(ctx context.Context, from source, c coordinate) (string, error) {
	base, isSnapshot := strings.CutSuffix(c.version, snapshotSuffix)
	if !isSnapshot {
		return c.path(), nil
	}
	listing, err := s.metadata(ctx, from, c.moduleDir()+"/"+c.version)
	latest := listing.Versioning.Snapshot
	if err != nil || latest.Timestamp == "" {
		return c.path(), err
	}
	stamp := fmt.Sprintf("%s-%s-%d", base, latest.Timestamp, latest.BuildNumber)
	for _, build := range listing.Versioning.SnapshotVersions {
		if string(build.Classifier) == c.classifier && string(build.Extension) == c.extension {
			stamp = cmp.Or(string(build.Value), stamp)
		}
	}
	return c.stampedPath(stamp), c.at(stamp).check()
}

// metadata is empty if the source has none for the folder.
func (s *store) metadata(ctx context.Context, from source, dir string) (listing maven.Metadata, err error) {
	document, err := s.read(ctx, from, dir+"/"+metadataFile)
	if errors.Is(err, fetch.ErrNotFound) {
		return listing, nil
	} else if err != nil {
		return listing, err
	}
	var root struct {
		XMLName xml.Name `xml:"metadata"`
		maven.Metadata
	}
	if err := pomfile.Decode(document, &root); err != nil {
		return listing, newFormatError(from.String()+"/"+dir+"/"+metadataFile, err)
	}
	return root.Metadata, nil
}
