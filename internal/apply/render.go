package apply

import (
	"path"
	"strings"

	"ferry/internal/outfile"
	"ferry/internal/plan"
	"ferry/internal/redact"
)

// Render writes each host's generated files under folder/HOST, and returns their paths. What users'
// commands read is at the top, as under the current release, and each daemon's files are in services/NAME.
func Render(p *plan.Plan, folder string) ([]string, error) {
	output := outfile.Directory{Path: folder, Name: "a file that 'ferry-install render' wrote", IndexName: ".ferry-render", MatchesUnindexed: isRenderedFile}
	for _, host := range p.Hosts {
		places := map[string]string{host.Desired.State.Release: ""}
		for _, service := range host.Desired.State.Services {
			places[service.Tree] = "services/" + service.Name
		}
		for _, tree := range host.Desired.Trees {
			place, generated := places[tree.Name]
			for _, file := range tree.Files {
				if !generated || isBookkeeping(place, file.Path) && place == "" {
					continue
				}
				output.Add(path.Join(host.Name, place, file.Path), strings.ReplaceAll(file.Text, p.SparkSecret, redact.Mask))
			}
		}
	}
	return output.Write()
}
