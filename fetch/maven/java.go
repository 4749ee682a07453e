package maven

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	"ferry/fetch"
	"ferry/fetch/temurin"
	"ferry/internal/content"
	"ferry/internal/fault"
	"ferry/manifest"
)

const (
	javaTemurin = "Temurin"
	javaOwn     = "this machine's Java"
)

// javaHome returns a JDK to build projects with, unpacked into dir if need be. The best is the bundle's own,
// since a JDK's version can switch profiles on; the next best is Temurin's build of that version for this machine.
// It returns "" for the java on PATH.
func javaHome(ctx context.Context, client *fetch.Client, request Request, dir string) (string, error) {
	jdk, choices, version := request.JDK, []string{javaOwn, javaTemurin}, defaultJava
	if jdk != nil {
		if runtime.GOOS == "linux" && len(jdk.For(content.OwnArch)) > 0 && slices.Contains(request.Manifest.Target.Arch, content.OwnArch) {
			return filepath.Join(dir, jdk.Home), install(ctx, client, jdk, dir)
		}
		choices, version = []string{javaTemurin, javaOwn}, jdk.Version
	}
	return fetch.FirstAvailable(client, choices, func(choice string) (string, error) {
		if choice == javaTemurin {
			borrowed, err := temurin.ForThisMachine(ctx, client, request.Manifest.JDK, manifest.Series(version, 1), content.OwnArch)
			if err != nil {
				return "", err
			}
			return filepath.Join(dir, borrowed.Home), install(ctx, client, &borrowed, dir)
		}
		if _, err := exec.LookPath("java"); err != nil && os.Getenv("JAVA_HOME") == "" {
			return "", fault.Failed("%w", fetch.Unavailable(errors.New("this machine has no Java to build maven.projects with"))).
				Fix("set JAVA_HOME, or add a [jdk] section and lock on a machine like the target")
		}
		return os.Getenv("JAVA_HOME"), nil
	})
}
