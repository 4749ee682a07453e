package locker

import (
	"context"
	"os"
	"path/filepath"

	"ferry/fetch"
	"ferry/internal/content"
	"ferry/internal/fault"
)

// Installers are the Linux builds of ferry-install that lie beside this program, whose command on PATH
// may be a link. Every bundle carries both, since the admin's machine need not be of the target's
// architecture.
type Installers struct {
	content.Component
	// Dir holds each artifact's File.
	Dir string
}

// FindInstallers hashes the installers.
func FindInstallers(ctx context.Context, client *fetch.Client, version string) (Installers, error) {
	program, err := os.Executable()
	if err == nil {
		program, err = filepath.EvalSymlinks(program)
	}
	if err != nil {
		return Installers{}, err
	}
	found := Installers{content.Component{Kind: content.KindInstaller, Name: "ferry-install", Version: version}, filepath.Dir(program)}
	builds := [][2]string{{content.ArchX86, "amd64"}, {content.ArchARM, "arm64"}}
	found.Artifacts, err = fetch.Each(builds, func(build [2]string) (content.Artifact, error) {
		name := found.Name + "-linux-" + build[1]
		file, err := client.Artifact(ctx, content.Artifact{Path: filepath.Join(found.Dir, name)})
		if err != nil {
			err = fault.Failed("%s, which every bundle carries, cannot be read in %s", name, found.Dir).
				Fix("link to ferry-bundle where it was unpacked or built, instead of copying it out alone; or install Ferry again")
		}
		return content.Artifact{
			Kind: found.Kind, Name: found.Name, Version: version, File: name, SHA256: file.SHA256, Size: file.Size, Arch: build[0], License: "Apache-2.0",
		}, err
	})
	return found, err
}
