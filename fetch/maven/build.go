package maven

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"time"

	"ferry/fetch"
	"ferry/internal/content"
	"ferry/internal/fault"
	"ferry/internal/pomfile"
)

// stopGrace is how long an interrupted Maven has to end the JVMs that it forked.
const stopGrace = 10 * time.Second

// workshop is a scratch folder with Maven, a JDK, an empty cache and an empty home.
type workshop struct {
	dir, javaHome string
	// logs is where the output of a failed build is kept.
	logs string
}

// installTools unpacks Maven and a JDK into w.dir.
func (w *workshop) installTools(ctx context.Context, client *fetch.Client, tool *content.Component, request Request) (err error) {
	if w.javaHome, err = javaHome(ctx, client, request, filepath.Join(w.dir, "jdk")); err != nil {
		return err
	}
	if err := install(ctx, client, tool, filepath.Join(w.dir, "maven")); err != nil {
		return err
	}
	return w.installExtension(ctx)
}

// projectBuild runs Maven on one of maven.projects.
type projectBuild struct {
	workshop
	// name is the POM's path as messages show it, and pom is its absolute path.
	name, pom string
	relay     *relay
	relayURL  string
}

type mavenInvocation struct {
	pom string
	// baseDirectory contains .mvn.
	baseDirectory string
	modelOnly     bool
	arguments     []string
}

// buildCopy really builds a copy of the project, and so adds to the cargo all that this takes.
// Plugins fetch things while they run, which no reading of the POM can find.
func (p *projectBuild) buildCopy(ctx context.Context, model *effectiveModel) (output string, err error) {
	tree, err := copySources(append([]string{p.pom}, slices.Concat(model.POMs, model.ActivationFiles)...), p.dir)
	if err != nil {
		return "", fault.Failed("cannot copy %s to build it: %w", p.name, err)
	}
	home := filepath.Join(p.dir, "home")
	p.relay.mapDirectories(directoryMapping{tree.to, tree.from}, directoryMapping{home, pomfile.FindUserHome()})
	arguments := []string{
		"-Duser.home=" + home,              // Scala's compiler bridge is cached in ~/.sbt
		"-Dmaven.test.failure.ignore=true", // a test may need data that exists only inside
	}
	// A relative path in maven.config may lead out of the copy.
	defaults := pomfile.FindDefaultSettings()
	if model.UserSettings != defaults.User {
		arguments = append(arguments, "--settings", model.UserSettings)
	}
	if model.GlobalSettings != defaults.Global {
		arguments = append(arguments, "--global-settings", model.GlobalSettings)
	}
	return p.runMaven(ctx, mavenInvocation{
		pom: tree.mapPath(p.pom), baseDirectory: tree.mapPath(pomfile.FindBaseDirectory(p.pom)), arguments: append(arguments, "clean", "install"),
	})
}

func (p *projectBuild) runMaven(ctx context.Context, invocation mavenInvocation) (output string, err error) {
	log, err := os.CreateTemp(p.logs, "maven-*.log")
	if err != nil {
		return "", err
	}
	command := p.newCommand(ctx, invocation)
	command.Stdout, command.Stderr = log, log
	failure := errors.Join(command.Run(), log.Close())
	if output, err = tail(log.Name()); err != nil {
		return "", err
	}
	// Maven passes over a POM that it cannot get, and would then differ from a build that gets it.
	if failure == nil || ctx.Err() != nil {
		return output, errors.Join(ctx.Err(), p.relay.failures(), os.Remove(log.Name()))
	}
	return "", errors.Join(p.relay.failures(),
		fault.Failed("%s does not build from an empty cache: %w\n%s", p.name, failure, errorLines(p.relay.redactURLs(output))).
			Fix("make 'mvn clean install' work; name missing repositories in maven.repositories, and your own jars' folder in maven.local. The whole log is %s", log.Name()))
}

func (p *projectBuild) newCommand(ctx context.Context, invocation mavenInvocation) *exec.Cmd {
	launcher := filepath.Join(p.dir, "maven", "bin", "mvn")
	if runtime.GOOS == "windows" {
		launcher += ".cmd"
	}
	command := exec.CommandContext(ctx, launcher, append([]string{
		"--batch-mode", "--no-transfer-progress", "--file", invocation.pom,
		"--ignore-transitive-repositories", // they would let any library send Ferry to any host
		"--update-snapshots",               // a version listing can change between two runs
		"-Dmaven.repo.local=" + filepath.Join(p.dir, "cache"), "-Dmaven.repo.local.tail=",
	}, invocation.arguments...)...)
	command.Dir = filepath.Dir(invocation.pom)
	defaults := pomfile.FindDefaultSettings()
	command.Env = append(os.Environ(), "JAVA_HOME="+p.javaHome, "MAVEN_SKIP_RC=1", "MAVEN_BASEDIR="+invocation.baseDirectory,
		"FERRY_RELAY_URL="+p.relayURL, "FERRY_MIRROR_OF="+p.relay.getMirrorPattern(), "FERRY_MODEL_ONLY="+strconv.FormatBool(invocation.modelOnly),
		"FERRY_USER_SETTINGS="+defaults.User, "FERRY_GLOBAL_SETTINGS="+defaults.Global)
	if invocation.modelOnly {
		// The run is too short for the optimizing compiler to pay off.
		command.Env = append(command.Env, pomfile.JVMOptionsVariable+"=-XX:TieredStopAtLevel=1 "+os.Getenv(pomfile.JVMOptionsVariable))
	}
	if runtime.GOOS != "windows" {
		command.Cancel, command.WaitDelay = func() error { return command.Process.Signal(os.Interrupt) }, stopGrace
	}
	return command
}
