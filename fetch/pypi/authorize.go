package pypi

import (
	"net/url"
	"slices"
	"strings"

	"ferry/fetch"
	"ferry/fetch/pypi/index"
	"ferry/internal/content"
	"ferry/manifest"
	"ferry/manifest/requirement"
)

// Client returns a client for Python's indexes and their files, which goes the way that pip is set to go.
func Client(client *fetch.Client) *fetch.Client { return client.Along(index.Route()) }

// Authorize gives the client the logins and tokens that a lock leaves out, for downloading what it pins.
func Authorize(client *fetch.Client, m *manifest.Manifest, release *content.Release) error {
	_, err := chooseIndexes(client, m)
	if wheels := release.Find(content.KindWheel); wheels != nil && m.Python != nil {
		wanted := m.Python.Wanted
		for _, link := range wanted.Links {
			client.AdoptRegistry(fetch.PythonIndex, link.URL)
		}
		places := slices.Clone(wanted.Links)
		for _, r := range slices.Concat(wanted.Requirements, wanted.Constraints) {
			adoptFolder(client, r.Source)
			places = append(append(places, r.Source), r.Recorded...)
		}
		digests := map[string]string{}
		for _, a := range wheels.Artifacts {
			digests[client.AdoptFile(fetch.PythonIndex, a.URL)] = a.SHA256
		}
		for _, place := range places {
			address := candidateAt(client, place).URL
			if shown, _, _ := strings.Cut(address, "?"); shown != "" && digests[shown] != "" {
				client.Conceal(address, digests[shown])
			}
		}
	}
	return err
}

// adoptFolder treats the folder of a requirement's own address as a registry, whose tokens are to be hidden.
func adoptFolder(client *fetch.Client, source requirement.Location) {
	if address, err := url.Parse(source.URL); err == nil && address.Host != "" {
		client.AdoptRegistry(fetch.PythonIndex, address.ResolveReference(&url.URL{Path: "."}).String())
	}
}

// censored is an error whose text leaves out the query of an address, which may hold a token.
type censored struct {
	error
	query string
}

func (c censored) Error() string { return strings.ReplaceAll(c.error.Error(), c.query, "") }
func (c censored) Unwrap() error { return c.error }
