package locker

import (
	"ferry/fetch"
	"ferry/fetch/conda"
)

// adoptAddresses gives the client the logins and tokens in the manifest's addresses of runtimes and files.
// The lock leaves them out, and a pin that is kept may have to be downloaded again, by a later step or by a build.
func (j *job) adoptAddresses() {
	for _, section := range j.m.Runtimes() {
		conda.Authorize(j.client, section.Channel, j.previous.Artifacts())
		for _, address := range section.Mirror {
			j.client.AdoptRegistry(fetch.Mirror, address)
		}
		for i, address := range section.URL {
			j.client.Conceal(address, section.SHA256[i])
		}
	}
	for _, file := range j.m.Files {
		if file.URL != "" {
			j.client.Conceal(file.URL, file.SHA256)
		}
	}
}
