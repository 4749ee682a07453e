package conda

import (
	"regexp"
	"strings"

	"ferry/fetch"
	"ferry/internal/content"
)

// credential finds the login or the token in a channel's address. micromamba reports both masked.
var credential = regexp.MustCompile(`^(https?://)(?:[^/]*@)?([^/]+)(?:/t/[^/]+)?`)

func public(address string) string { return credential.ReplaceAllString(address, "$1$2") }

// Authorize gives the client a channel's credentials for the artifacts that come from it,
// whose own addresses hold none.
func Authorize(client *fetch.Client, channel string, artifacts []content.Artifact) {
	channel = client.Adopt(channel)
	shown := client.AdoptRegistry(fetch.Mirror, public(channel))
	if channel == public(channel) {
		return
	}
	for _, a := range artifacts {
		if rest, found := strings.CutPrefix(client.AdoptFile(fetch.Mirror, a.URL), shown); found {
			client.Conceal(channel+rest, a.SHA256)
		}
	}
}
